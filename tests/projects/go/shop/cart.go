package shop

import "strconv"

type Cart struct {
	items []Priced
}

func (c *Cart) Add(item Priced) {
	c.items = append(c.items, item)
}

// Total sums the prices.
func (c *Cart) Total() int {
	result := 0
	for _, item := range c.items {
		result += item.Price()
	}
	return result
}

func (c *Cart) Describe() string {
	return strconv.Itoa(c.Total())
}
