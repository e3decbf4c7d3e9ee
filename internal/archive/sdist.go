package archive

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
)

// WriteSdist writes the files, under one top folder, as a compressed tar in pax format.
func WriteSdist(ctx context.Context, w io.Writer, top string, files []File, when time.Time) error {
	compressed := gzip.NewWriter(w)
	compressed.ModTime = when
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		content, err := f.open(ctx)
		if err != nil {
			return err
		}
		err = archive.WriteHeader(&tar.Header{Name: top + "/" + f.Name, Size: content.size, Mode: int64(content.mode), ModTime: when, Format: tar.FormatPAX})
		if err == nil {
			_, err = io.CopyN(archive, content, content.size)
		}
		if err := errors.Join(err, content.close()); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
