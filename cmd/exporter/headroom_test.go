package main

import "testing"

func TestHeadroomShrinksAsTheHeapGrows(t *testing.T) {
	for mebibytes, want := range map[int64]int{0: 100, 8: 100, 32: 25, 64: 12, 500: 12} {
		if got := (load{liveBytes: mebibytes << 20, alerts: 100}).headroomPercent(); got != want {
			t.Errorf("%d MiB get %d%%, want %d%%", mebibytes, got, want)
		}
	}
}

func TestAStormGetsMoreHeadroom(t *testing.T) {
	if got := (load{liveBytes: 96 << 20, alerts: 5000}).headroomPercent(); got != 50 {
		t.Errorf("got %d%%", got)
	}
}

func TestGarbageMayFillTheRoomOfThePodsToCome(t *testing.T) {
	// 100,000 pods will take 19 MB, which is 56% of this heap.
	if got := (load{liveBytes: 32 << 20, podsToCome: 100_000}).headroomPercent(); got != 25+56 {
		t.Errorf("got %d%%", got)
	}
}
