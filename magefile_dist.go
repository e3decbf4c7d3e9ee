//go:build mage

package main

import (
	"context"
	"fmt"

	"extbuild/internal/devenv"
	"extbuild/internal/dist"
)

// Dist makes the wheel that installs extbuild, in dist/ or in the folder that -out gives.
func Dist(ctx context.Context, out *string) error {
	folder := "dist"
	if out != nil {
		folder = *out
	}
	wheel, err := dist.Self(ctx, devenv.Root(), folder)
	if err == nil {
		fmt.Println(wheel)
	}
	return err
}
