package shop;

public class Book implements Priced {
    private final String title;

    public Book(String title) {
        this.title = title;
    }

    @Override
    public int price() {
        return 10;
    }

    public String label() {
        return title.trim();
    }
}
