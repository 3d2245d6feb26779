package main

import "testing"

func TestHeadroomShrinksAsTheHeapGrows(t *testing.T) {
	for mebibytes, want := range map[uint64]int{0: 100, 8: 100, 32: 25, 64: 12, 500: 12} {
		if got := headroomPercent(mebibytes<<20, 100); got != want {
			t.Errorf("%d MiB get %d%%, want %d%%", mebibytes, got, want)
		}
	}
}

func TestAStormGetsMoreHeadroom(t *testing.T) {
	if got := headroomPercent(96<<20, 5000); got != 50 {
		t.Errorf("got %d%%", got)
	}
}
