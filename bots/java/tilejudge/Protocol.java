package tilejudge;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;

/** The talk with the referee. It takes stdin and stdout for itself: System.out goes to stderr. */
public final class Protocol {
    /** All that a process does, from its first message to its last. */
    public interface Session {
        void run(Protocol referee) throws Exception;
    }

    private final BufferedReader input =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final OutputStream output = new FileOutputStream(FileDescriptor.out);
    private boolean isReused;

    private Protocol() {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(System.err, true) {
            @Override
            public void close() {
                flush(); // Closing stderr would lose a later stack trace.
            }
        });
    }

    /** Runs the session and then ends the process, even if the bot has left threads running. */
    public static void run(Session session) {
        int status = 1;
        try {
            session.run(new Protocol());
            status = 0;
        } catch (InvocationTargetException inConstructor) {
            inConstructor.getCause().printStackTrace();
        } catch (Throwable failure) {
            failure.printStackTrace();
        } finally {
            System.exit(status);
        }
    }

    /** Makes an object of the named class with its constructor that has no arguments. */
    public static <T> T create(String className, Class<T> type) throws ReflectiveOperationException {
        Class<?> found = Class.forName(className);
        if (!type.isAssignableFrom(found)) {
            throw new IllegalArgumentException(className + " must be a " + type.getName());
        }
        Constructor<?> constructor = found.getDeclaredConstructor();
        constructor.setAccessible(true);
        return type.cast(constructor.newInstance());
    }

    /** Waits for the start of a game, which must be this one. */
    public Json start(String game) throws IOException {
        Json start = receive("start");
        if (start == null) {
            throw new IOException("the input has no start message; run the bot with tilejudge play");
        }
        String offered = start.get("game").asString();
        if (!game.equals(offered)) {
            throw new IOException("this bot plays " + game + ", but the game is " + offered);
        }
        return start;
    }

    /** Answers the start. The clock for moves runs from here. */
    public void ready() throws IOException {
        send("{\"action\":\"ready\"}");
    }

    /** Answers the start, and accepts if it offers more games in this process. */
    public void readyAndReusable(Json start) throws IOException {
        isReused = start.get("reuse").booleanOr(false);
        send(isReused ? "{\"action\":\"ready\",\"reuse\":true}" : "{\"action\":\"ready\"}");
    }

    /** After a game: the start of the next, or null if this process is done. */
    public Json nextStart() throws IOException {
        return isReused ? receive("start") : null;
    }

    /** The next turn, or null when the game is over. */
    public Json nextTurn() throws IOException {
        return receive("turn");
    }

    public void send(String line) throws IOException {
        output.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }

    /** Skips other types of message, which a later referee may add. */
    private Json receive(String wanted) throws IOException {
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (line.trim().isEmpty()) {
                continue;
            }
            Json message = Json.parse(line);
            String type = message.get("type").asString();
            if (wanted.equals(type)) {
                return message;
            }
            if ("end".equals(type)) {
                break;
            }
        }
        return null;
    }
}
