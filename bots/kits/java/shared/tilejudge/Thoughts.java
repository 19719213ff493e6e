package tilejudge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a move may say of how it was chosen. The replay shows each part. */
public abstract class Thoughts {
    /** Also shown in the log. */
    public String note;
    // These are null until they are needed, as a search makes many moves.
    private Map<String, Number> metrics;
    private List<Json> marks;

    /** Adds a number to chart. */
    public final void metric(String name, Number value) {
        if (metrics == null) {
            metrics = new LinkedHashMap<>();
        }
        metrics.put(name, value);
    }

    /** Adds cells to draw, each {row, column}. The color and the label may be null. */
    public final void mark(int[][] cells, String color, String label) {
        if (marks == null) {
            marks = new ArrayList<>();
        }
        Json mark = Json.object("cells", cells);
        mark = color == null ? mark : mark.with("color", color);
        marks.add(label == null ? mark : mark.with("label", label));
    }

    /** The note, metrics and marks as members of a JSON object, each after a comma. */
    public final String thoughtsAsJson() {
        return (note == null ? "" : ",\"note\":" + Json.quote(note))
                + (metrics == null ? "" : ",\"metrics\":" + Json.of(metrics))
                + (marks == null ? "" : ",\"marks\":" + Json.of(marks));
    }
}
