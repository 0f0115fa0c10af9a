package app

import "example.com/shop/shop"

func Checkout(cart *shop.Cart) int {
	// The Total is final.
	return cart.Total()
}

func Order() int {
	cart := &shop.Cart{}
	cart.Add(shop.Book{Title: "Total"})
	return Checkout(cart)
}

func Ping(count int) int {
	if count == 0 {
		return 0
	}
	return Pong(count - 1)
}

func Pong(count int) int {
	rest := Ping(count)
	return rest
}
