package build

import (
	"context"
	"errors"
)

// Generate writes the glue and the stubs.
func Generate(context.Context, Options) (*Report, error) { return nil, errors.ErrUnsupported }

func (j *job) makeWithGlue(context.Context) error { return errors.ErrUnsupported }
