package archive

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/flate"

	"extbuild/internal/diag"
)

// largestBundled is the limit of the importer, python/extbuild/stores/archives.py.
const largestBundled = 1_000_000_000

// WriteBundle writes a zip after a first line, which may be empty. Content that is given in
// memory is not compressed: Python reads it at each start, and would have to load zlib.
func WriteBundle(ctx context.Context, w io.Writer, firstLine string, files []File, when time.Time) error {
	if _, err := io.WriteString(w, firstLine); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.SetOffset(int64(len(firstLine)))
	deflater, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a wrong level fails
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w)
		return deflater, nil
	})
	for _, f := range files {
		if err := addToBundle(ctx, archive, f, when); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addToBundle(ctx context.Context, archive *zip.Writer, f File, when time.Time) (err error) {
	content, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.close()) }()
	if content.size > largestBundled {
		return diag.Usagef(diag.Pos{File: f.Name}, "a file in a bundle must be no larger than 1 GB").Hintf("split it, or leave it out with exclude under [package]")
	}
	header := &zip.FileHeader{Name: f.Name, Method: zip.Deflate, Modified: when}
	if f.Path == "" {
		header.Method = zip.Store
	}
	header.SetMode(content.mode)
	member, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(member, content, content.size); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}
