import tilejudge.Json;
import tilejudge.Protocol;

/** Plays each game with a new Bot. Under --reuse, one process plays many. */
final class Main {
    public static void main(String[] args) {
        Protocol.run(referee -> {
            for (Json start = referee.start(Game.NAME); start != null; start = referee.nextStart()) {
                Bot bot = new Bot();
                referee.readyAndReusable(start);
                for (Json turn = referee.nextTurn(); turn != null; turn = referee.nextTurn()) {
                    referee.send(Game.toJson(bot.chooseMove(new Turn(start, turn))));
                }
            }
        });
    }
}
