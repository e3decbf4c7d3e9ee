package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/klauspost/compress/flate"

	"extbuild/internal/diag"
)

// largestMember is what fits a plain ZIP header, with room for data that deflate makes larger.
const largestMember = math.MaxUint32 - 1<<22

// WriteWheel writes the files in their order, and then the RECORD of them in the folder
// distInfo. It keeps a temporary file in scratch.
func WriteWheel(ctx context.Context, w io.Writer, distInfo string, files []File, when time.Time, scratch string) error {
	spool, err := os.CreateTemp(scratch, "spool")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err := os.Remove(spool.Name()); err != nil {
		return err
	}
	z := &zipper{archive: zip.NewWriter(w), spool: spool, buffer: bufio.NewWriterSize(nil, 1<<18), when: when}
	z.deflater, _ = flate.NewWriter(nil, flate.DefaultCompression) // only a wrong level fails
	var rows [][]string
	for _, f := range files {
		row, err := z.add(ctx, f)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	var record bytes.Buffer
	name := distInfo + "/RECORD"
	if err := csv.NewWriter(&record).WriteAll(append(rows, []string{name, "", ""})); err != nil {
		return err
	}
	if _, err := z.add(ctx, File{Name: name, Content: record.Bytes()}); err != nil {
		return err
	}
	return z.archive.Close()
}

// A zipper compresses each member aside first, to know its size. Streamed straight in, it
// would be followed by a data descriptor, and PyPI refuses wheels that have those.
type zipper struct {
	archive  *zip.Writer
	spool    *os.File
	buffer   *bufio.Writer
	deflater *flate.Writer
	when     time.Time
}

// add returns the member's row in RECORD.
func (z *zipper) add(ctx context.Context, f File) (row []string, err error) {
	content, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, content.close()) }()
	if content.size > largestMember {
		return nil, diag.Usagef(diag.Pos{File: f.Name}, "a file in a wheel must be smaller than 4 GB").Hintf("split it, or leave it out with exclude under [package]")
	}
	spooled := io.NewOffsetWriter(z.spool, 0)
	z.buffer.Reset(spooled)
	z.deflater.Reset(z.buffer)
	checksum, digest := crc32.NewIEEE(), sha256.New()
	_, err = io.CopyN(io.MultiWriter(z.deflater, checksum, digest), content, content.size)
	if err := errors.Join(err, z.deflater.Close(), z.buffer.Flush()); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	compressed, _ := spooled.Seek(0, io.SeekCurrent)
	const deflateVersion, namesInUTF8 = 20, 0x800
	header := &zip.FileHeader{
		Name: f.Name, Method: zip.Deflate, Flags: namesInUTF8, CreatorVersion: deflateVersion, ReaderVersion: deflateVersion,
		CRC32: checksum.Sum32(), CompressedSize64: uint64(compressed), UncompressedSize64: uint64(content.size),
	}
	header.SetModTime(z.when) //nolint:staticcheck // CreateRaw ignores Modified, its replacement
	header.SetMode(content.mode)
	member, err := z.archive.CreateRaw(header)
	if err == nil {
		_, err = io.Copy(member, io.NewSectionReader(z.spool, 0, compressed))
	}
	return []string{f.Name, "sha256=" + base64.RawURLEncoding.EncodeToString(digest.Sum(nil)), strconv.FormatInt(content.size, 10)}, err
}

// Unpack writes the members of a wheel that this package made into dir.
func Unpack(ctx context.Context, wheel, dir string) error {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return err
	}
	defer archive.Close()
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, member := range archive.File {
		if err := unpackMember(ctx, member, filepath.Join(dir, member.Name)); err != nil {
			return err
		}
	}
	return nil
}

func unpackMember(ctx context.Context, member *zip.File, path string) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, member.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, interruptible{ctx, content})
	return errors.Join(err, file.Close())
}
