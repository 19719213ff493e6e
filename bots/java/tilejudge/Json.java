package tilejudge;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** A JSON value, which prints as JSON. A member or an item that is missing reads as null. */
public final class Json {
    private static final Json NULL = new Json(null, null, null);

    // At most one of these three is not null.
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

    /** An object, from each name and then its value: object("action", "place", "column", 3). */
    public static Json object(Object... namesAndValues) {
        Map<String, Json> members = new LinkedHashMap<>();
        for (int n = 0; n < namesAndValues.length; n += 2) {
            members.put((String) namesAndValues[n], of(namesAndValues[n + 1]));
        }
        return new Json(null, null, members);
    }

    public static Json list(Object... items) {
        return of(items);
    }

    /** A map, collection, array, number or boolean as JSON. Anything else becomes a string. */
    public static Json of(Object value) {
        if (value == null || value instanceof Json) {
            return value == null ? NULL : (Json) value;
        }
        if (value instanceof Number) {
            // JSON has no NaN and no infinity.
            boolean isFinite = Double.isFinite(((Number) value).doubleValue());
            return isFinite ? new Json(value, null, null) : NULL;
        }
        if (value instanceof Map) {
            Map<String, Json> members = new LinkedHashMap<>();
            ((Map<?, ?>) value).forEach((key, item) -> members.put(String.valueOf(key), of(item)));
            return new Json(null, null, members);
        }
        List<Json> items = new ArrayList<>();
        if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(item -> items.add(of(item)));
        } else if (value.getClass().isArray()) {
            for (int n = 0; n < Array.getLength(value); n++) {
                items.add(of(Array.get(value, n)));
            }
        } else {
            return new Json(value instanceof Boolean ? value : value.toString(), null, null);
        }
        return new Json(null, items, null);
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
        return members().getOrDefault(name, NULL);
    }

    public Json get(int n) {
        return n < items().size() ? items.get(n) : NULL;
    }

    /** A list's items. Any other value has none. */
    public List<Json> items() {
        return items == null ? Collections.emptyList() : items;
    }

    /** An object's members. Any other value has none. */
    public Map<String, Json> members() {
        return members == null ? Collections.emptyMap() : members;
    }

    /** An object with this one's members, and with `name` set to `value`. */
    public Json with(String name, Object value) {
        Map<String, Json> changed = new LinkedHashMap<>(members());
        changed.put(name, of(value));
        return new Json(null, null, changed);
    }

    public boolean isObject() {
        return members != null;
    }

    public boolean isNull() {
        return this == NULL;
    }

    public String asString() {
        return (String) scalar;
    }

    public boolean asBoolean() {
        return (Boolean) scalar;
    }

    public double asDouble() {
        return ((Number) scalar).doubleValue();
    }

    public long asLong() {
        return ((Number) scalar).longValue();
    }

    public int asInt() {
        return (int) asLong();
    }

    public int intOr(int missing) {
        return isNull() ? missing : asInt();
    }

    public boolean booleanOr(boolean missing) {
        return isNull() ? missing : asBoolean();
    }

    /** A list of strings, as one. */
    public String joined() {
        StringBuilder all = new StringBuilder();
        for (Json item : items()) {
            all.append(item.asString());
        }
        return all.toString();
    }

    /** A list of strings, as the characters of each. */
    public char[][] asGrid() {
        char[][] grid = new char[items().size()][];
        for (int row = 0; row < grid.length; row++) {
            grid[row] = items.get(row).asString().toCharArray();
        }
        return grid;
    }

    @Override
    public String toString() {
        if (items == null && members == null) {
            return scalar instanceof String ? quote(asString()) : String.valueOf(scalar);
        }
        StringJoiner all = new StringJoiner(",");
        for (Map.Entry<String, Json> member : members().entrySet()) {
            all.add(quote(member.getKey()) + ":" + member.getValue());
        }
        for (Json item : items()) {
            all.add(item.toString());
        }
        return isObject() ? "{" + all + "}" : "[" + all + "]";
    }

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Json value() {
            if (take('{')) {
                Map<String, Json> members = new LinkedHashMap<>();
                while (!take('}')) {
                    String name = value().asString();
                    take(':');
                    members.put(name, value());
                    take(',');
                }
                return new Json(null, null, members);
            }
            if (take('[')) {
                List<Json> items = new ArrayList<>();
                while (!take(']')) {
                    items.add(value());
                    take(',');
                }
                return new Json(null, items, null);
            }
            Object scalar = take('"') ? string() : word();
            return scalar == null ? NULL : new Json(scalar, null, null);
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
                    // A double would lose the last digits of a large whole number.
                    return new BigDecimal(word);
            }
        }
    }
}
