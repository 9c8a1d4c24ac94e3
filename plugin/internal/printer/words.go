package printer

import "fmt"

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
