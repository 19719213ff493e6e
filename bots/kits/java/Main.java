import tilejudge.Json;
import tilejudge.Protocol;

/** Plays one game with a Bot. */
final class Main {
    public static void main(String[] args) {
        Protocol.run(referee -> {
            Json start = referee.start(Game.NAME);
            Bot bot = new Bot();
            referee.ready();
            for (Json turn = referee.nextTurn(); turn != null; turn = referee.nextTurn()) {
                referee.send(bot.chooseMove(new Game.Turn(new Status(start, turn), turn)).toJson());
            }
        });
    }
}
