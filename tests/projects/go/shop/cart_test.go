package shop

import "testing"

func TestEmpty(t *testing.T) {
	if new(Cart).Total() != 0 {
		t.Fail()
	}
}
