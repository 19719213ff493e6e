package pipedream;

import tilejudge.Protocol;

/** Plays the Player whose class is named by the first argument. */
final class PlayerHost {
    public static void main(String[] args) {
        Protocol.run(referee -> {
            referee.start("pipedream");
            Player player = Protocol.create(args[0], Player.class);
            Driver driver = new Driver();
            referee.ready();
            while ((driver.turn = referee.nextTurn()) != null) {
                referee.send(answer(player.play(driver)));
            }
        });
    }

    private static String answer(Action chosen) {
        if (chosen == null) {
            throw new IllegalStateException("play returned null; new Action() waits");
        }
        String cell = ",\"x\":" + chosen.x + ",\"y\":" + chosen.y + "}";
        switch (chosen.action) {
            case 'p':
                return "{\"action\":\"place\"" + cell;
            case 'd':
                return "{\"action\":\"destroy\"" + cell;
            case 'w':
                return "{\"action\":\"wait\"}";
            default:
                throw new IllegalStateException(
                        "the action is '" + chosen.action + "', but must be 'p', 'd' or 'w'");
        }
    }
}
