package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    private final List<Priced> items = new ArrayList<>();

    public void add(Priced item) {
        items.add(item);
    }

    public void add(String title) {
        add(new Book(title));
    }

    /** Sums the prices. */
    public int total() {
        var result = 0;
        for (var item : items) {
            result += item.price();
        }
        return result;
    }

    public String describe() {
        return Integer.toString(total());
    }
}
