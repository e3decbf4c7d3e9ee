package targets

import (
	"context"
	"fmt"

	"extbuild/internal/dist"
)

func distOptions(python *string) dist.Options {
	o := dist.Options{Options: options(nil)}
	if python != nil {
		o.Interpreters = []string{*python}
	}
	return o
}

// Wheel builds, tags and checks a wheel for each chosen Python, in dist/.
func Wheel(ctx context.Context, python, target *string) error {
	o := distOptions(python)
	if target != nil {
		o.Target = *target
	}
	made, err := dist.Wheels(ctx, o)
	for _, wheel := range made {
		fmt.Println(wheel.Path)
	}
	return err
}

// Sdist packs all that is needed to build the project elsewhere, in dist/.
func Sdist(ctx context.Context, python *string) error {
	made, err := dist.Sdist(ctx, distOptions(python))
	if err == nil {
		fmt.Println(made.Path)
	}
	return err
}
