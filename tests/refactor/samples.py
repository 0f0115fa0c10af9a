"""Small programs whose output must survive every refactoring."""
# ruff: noqa: E101 - Go is indented with tabs

PYTHON = {
    "shop/__init__.py": 'from .cart import Cart\n\n__all__ = ["Cart", "tax"]\n',
    "shop/tax.py": '''
        """Taxes."""

        import math
        from decimal import Decimal

        RATE = 2


        # Rounds up.
        def gross(net, extra=0):
            return math.ceil(net * RATE) + extra


        def exact(net):
            return Decimal(net)


        def spare():
            return 0
        ''',
    "shop/cart.py": """
        from . import tax
        from .tax import exact, gross


        class Cart:
            def __init__(self, size, owner="me"):
                self.size, self.owner = size, owner

            @classmethod
            def single(cls):
                return cls(1, "you")

            def total(self, price, off):
                return gross(price * self.size) - off + tax.RATE


        class Big(Cart):
            def total(self, price, off):
                return super().total(price, off) + int(exact(1))
        """,
    "main.py": """
        import shop.tax
        import shop.cart as carts
        from shop import Cart, tax


        def show(tax):
            print(tax)


        show(shop.tax.gross(tax.gross(1, 5), extra=2))
        show(carts.Big(2).total(3, off=1))
        show(Cart.total(Cart.single(), 4, 2))
        show(shop.Cart(3, owner="x").owner + Cart.single().owner)
        """,
    "README.md": "See shop.tax and shop/tax.py.\n",
}

GO = {
    "shop/cart.go": """
        // Package shop sells.
        package shop

        import (
        	"fmt"
        	"strings"
        )

        type Priced interface {
        	Total(int, int) int
        }

        // Cart holds things.
        type Cart struct {
        	Size int
        }

        func (c Cart) Total(price, off int) int {
        	return Gross(price*c.Size) - off
        }

        // Label shouts.
        func Label(name string, count int) string {
        	return fmt.Sprint(strings.ToUpper(name), count)
        }

        func spare() string { return fmt.Sprint(hidden) }
        """,
    "shop/tax.go": """
        package shop

        const (
        	// Rate is high.
        	Rate = 2
        	hidden = 3
        )

        func Gross(net int) int { return net * Rate }
        """,
    "shop/cart_test.go": 'package shop_test\n\nimport "example.com/m/shop"\n\nvar _ = shop.Gross(1)\n',
    "main.go": """
        package main

        import (
        	"fmt"

        	"example.com/m/shop"
        )

        func size(shop shop.Cart) int { return shop.Size }

        func main() {
        	var p shop.Priced = shop.Cart{Size: 2}
        	fmt.Println(p.Total(3, 1), shop.Cart.Total(shop.Cart{Size: 1}, 4, 2), size(shop.Cart{}))
        	fmt.Println(shop.Label(shop.Label("a", 1), shop.Gross(shop.Rate)))
        }
        """,
}

JAVA = {
    "shop/Cart.java": """
        package shop;

        import java.util.List;

        public class Cart implements Priced {
            public final int size;
            private int a = 1, b = 2;

            public Cart(int size, String owner) {
                this.size = size;
            }

            public Cart() {
                this(1, "me");
            }

            /**
             * @param price of one
             * @param off the discount
             */
            @Override
            public int total(int price, int off) {
                return Tax.gross(price * size) - off + a;
            }

            /** Unused. */
            @Deprecated
            List<String> spare() {
                return null;
            }
        }

        class Helper {
            static java.util.Set<String> none;
        }
        """,
    "shop/Priced.java": "package shop;\n\npublic interface Priced {\n    int total(int price, int off);\n}\n",
    "shop/Tax.java": """
        package shop;

        /** Used by {@link Cart}. */
        public class Tax {
            public static int gross(int net) {
                return net * 2 + new Cart().size;
            }

            public static int gross(String net) {
                return 7;
            }
        }
        """,
    "app/Main.java": """
        package app;

        import static shop.Tax.gross;

        import shop.*;

        public class Main {
            public static void main(String[] args) {
                Priced p = new Cart(2, "x") {
                    public int total(int cost, int less) { return super.total(cost, less) + 1; }
                };
                System.out.println(p.total(3, 1) + " " + gross(1) + gross("") + shop.Tax.gross(2) + Tax.gross(3));
            }
        }
        """,
    "src/test/java/shop/CartTest.java": "package shop;\n\nclass CartTest {\n    int n = Tax.gross(new Cart().size);\n}\n",
}
