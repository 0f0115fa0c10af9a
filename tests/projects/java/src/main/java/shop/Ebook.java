package shop;

public class Ebook extends Book {
    public Ebook(String title) {
        super(title);
    }

    @Override
    public int price() {
        return 5;
    }
}
