// Command selfwheel writes extbuild's own wheel into a folder, and prints its path. It is
// run at the top of the checkout, by the backend that `pip install` of the repository uses.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"extbuild/internal/dist"
)

func main() {
	log.SetFlags(0)
	root, err := os.Getwd()
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/selfwheel FOLDER")
	}
	wheel, err := dist.Self(context.Background(), root, os.Args[1])
	if err != nil {
		log.Fatal("error: ", err)
	}
	fmt.Println(wheel)
}
