package tilejudge;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JSON value. A member that is missing reads as null. */
public final class Json {
    private static final Json NULL = new Json(null, Collections.emptyList(), Collections.emptyMap());

    private final Object scalar;
    private final List<Json> items;
    private final Map<String, Json> members;

    private Json(Object scalar, List<Json> items, Map<String, Json> members) {
        this.scalar = scalar;
        this.items = items;
        this.members = members;
    }

    public static Json parse(String text) {
        return new Parser(text).value();
    }

    /** The text as a JSON string, quotes included. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    public Json get(String name) {
        return members.getOrDefault(name, NULL);
    }

    public List<Json> items() {
        return items;
    }

    public boolean isNull() {
        return this == NULL;
    }

    public String asString() {
        return (String) scalar;
    }

    public long asLong() {
        return ((Double) scalar).longValue();
    }

    public int asInt() {
        return (int) asLong();
    }

    public int intOr(int missing) {
        return isNull() ? missing : asInt();
    }

    public boolean booleanOr(boolean missing) {
        return isNull() ? missing : (Boolean) scalar;
    }

    /** A list of strings, as one. */
    public String joined() {
        StringBuilder all = new StringBuilder();
        for (Json item : items) {
            all.append(item.asString());
        }
        return all.toString();
    }

    /** A list of strings, as the characters of each. */
    public char[][] asGrid() {
        char[][] grid = new char[items.size()][];
        for (int row = 0; row < grid.length; row++) {
            grid[row] = items.get(row).asString().toCharArray();
        }
        return grid;
    }

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Json value() {
            if (take('{')) {
                Map<String, Json> members = new HashMap<>();
                while (!take('}')) {
                    String name = value().asString();
                    take(':');
                    members.put(name, value());
                    take(',');
                }
                return new Json(null, NULL.items, members);
            }
            if (take('[')) {
                List<Json> items = new ArrayList<>();
                while (!take(']')) {
                    items.add(value());
                    take(',');
                }
                return new Json(null, items, NULL.members);
            }
            Object scalar = take('"') ? string() : word();
            return scalar == null ? NULL : new Json(scalar, NULL.items, NULL.members);
        }

        private boolean take(char wanted) {
            while (text.charAt(at) <= ' ') {
                at++;
            }
            if (text.charAt(at) != wanted) {
                return false;
            }
            at++;
            return true;
        }

        private String string() {
            StringBuilder string = new StringBuilder();
            for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
                string.append(c == '\\' ? escaped() : c);
            }
            return string.toString();
        }

        private char escaped() {
            char c = text.charAt(at++);
            if (c == 'u') {
                at += 4;
                return (char) Integer.parseInt(text.substring(at - 4, at), 16);
            }
            int control = "bfnrt".indexOf(c);
            return control < 0 ? c : "\b\f\n\r\t".charAt(control);
        }

        private Object word() {
            int start = at;
            while (at < text.length() && ",]} \t\r\n".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at);
            switch (word) {
                case "null":
                    return null;
                case "true":
                case "false":
                    return Boolean.valueOf(word);
                default:
                    return Double.valueOf(word);
            }
        }
    }
}
