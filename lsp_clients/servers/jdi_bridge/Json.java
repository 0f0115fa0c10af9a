import java.util.*;
import java.util.stream.Collectors;

/** JSON as maps, lists, strings, longs and booleans. It reads only what lspan writes. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    @SuppressWarnings("unchecked")
    static <T> T get(Map<String, Object> object, String key) {
        return (T) object.get(key);
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> parse(String text) {
        return (Map<String, Object>) new Json(text).value();
    }

    private boolean skip(char sign) {
        while (" ,:".indexOf(text.charAt(at)) >= 0) at++;
        if (text.charAt(at) != sign) return false;
        at++;
        return true;
    }

    private Object value() {
        if (skip('{')) {
            Map<Object, Object> object = new HashMap<>();
            while (!skip('}')) object.put(value(), value());
            return object;
        }
        if (skip('[')) {
            List<Object> list = new ArrayList<>();
            while (!skip(']')) list.add(value());
            return list;
        }
        if (skip('"')) return string();
        int start = at;
        while (",]}".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        if (word.matches("-?\\d+")) return Long.valueOf(word);
        return word.equals("null") ? null : Boolean.valueOf(word);
    }

    private String string() {
        StringBuilder read = new StringBuilder();
        for (char sign; (sign = text.charAt(at++)) != '"'; ) {
            if (sign != '\\') read.append(sign);
            else if ((sign = text.charAt(at++)) == 'u') read.append((char) Integer.parseInt(text, at, at += 4, 16));
            else read.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(sign)));
        }
        return read.toString();
    }

    /** In ASCII. */
    static String write(Object value) {
        if (value instanceof Map<?, ?> object) {
            return object.entrySet().stream().map(entry -> write(entry.getKey()) + ":" + write(entry.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List<?> list) return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        if (!(value instanceof String string)) return String.valueOf(value);
        StringBuilder written = new StringBuilder("\"");
        for (char sign : string.toCharArray()) {
            boolean isPlain = sign >= ' ' && sign <= '~' && sign != '"' && sign != '\\';
            if (isPlain) written.append(sign);
            else written.append("\\u").append(HexFormat.of().toHexDigits(sign));
        }
        return written.append('"').toString();
    }
}
