package shop

import "strings"

type Priced interface {
	Price() int
}

type Book struct {
	Title string
}

func (b Book) Price() int {
	return 10
}

func (b Book) Label() string {
	return strings.TrimSpace(b.Title)
}

type Ebook struct {
	Book
}

func (e Ebook) Price() int {
	return 5
}
