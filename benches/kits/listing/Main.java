import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.stream.Collectors;
import tilejudge.Json;

/** Prints how many placements the first turn has, and the least CPU seconds that listing took. */
final class Main {
    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        Json start = Json.parse(input.readLine());
        Json turn = Json.parse(input.readLine());
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        int count = 0;
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 200; round++) {
            State state = Game.readState(start, turn);
            long began = clock.getCurrentThreadCpuTime();
            count = state.placements().collect(Collectors.toList()).size();
            least = Math.min(least, clock.getCurrentThreadCpuTime() - began);
        }
        System.err.println(count + " " + least / 1e9);
    }
}
