package shop;

public class Api {
    static int checkout(Cart cart) {
        // The total is final.
        return cart.total();
    }

    static int order() {
        Cart cart = new Cart();
        cart.add(new Book("total"));
        return checkout(cart);
    }

    static int ping(int count) {
        return count == 0 ? 0 : pong(count - 1);
    }

    static int pong(int count) {
        var rest = ping(count);
        return rest;
    }
}
