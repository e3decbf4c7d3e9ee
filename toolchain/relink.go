package toolchain

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"extbuild/internal/diag"
)

// Linkage is how a shared library names itself and finds the libraries that it needs.
type Linkage struct {
	Soname  string            // "" keeps the old one
	Renamed map[string]string // new names for needed libraries
	RunPath string            // takes the place of any old search path
}

// Relink copies a 64-bit little-endian shared library, and changes the copy's linkage.
// Nothing in the file moves: new program headers, dynamic entries and strings go in a
// segment at its end, so the result loads whether or not it was stripped.
func Relink(from, to string, linkage Linkage) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, source)
	if err == nil {
		err = (&relinker{file: file, size: uint64(size)}).apply(linkage)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return diag.Failf(diag.Pos{File: from}, "cannot prepare this library for the wheel: %v", err).
			Hintf("check the free space, and that the file is whole; external under [package] leaves a library out")
	}
	return nil
}

// A relinker keeps its first error, and then does nothing.
type relinker struct {
	file *os.File
	size uint64
	err  error

	header   elf.Header64
	segments []elf.Prog64
	entries  []elf.Dyn64
	strings  []byte
}

func (r *relinker) read(offset uint64, into any) {
	if r.err == nil {
		r.err = binary.Read(io.NewSectionReader(r.file, int64(offset), int64(r.size)), binary.LittleEndian, into)
	}
}

func (r *relinker) write(offset uint64, value any) {
	if r.err == nil {
		r.err = binary.Write(io.NewOffsetWriter(r.file, int64(offset)), binary.LittleEndian, value)
	}
}

func (r *relinker) apply(linkage Linkage) error {
	if err := r.load(); err != nil {
		return err
	}
	r.entries = slices.DeleteFunc(r.entries, func(d elf.Dyn64) bool {
		tag := elf.DynTag(d.Tag)
		return tag == elf.DT_NULL || tag == elf.DT_RPATH || tag == elf.DT_RUNPATH || tag == elf.DT_SONAME && linkage.Soname != ""
	})
	renamed := func(name uint64) uint64 {
		if fresh, ok := linkage.Renamed[r.stringAt(name)]; ok {
			return r.addString(fresh)
		}
		return name
	}
	for i, d := range r.entries {
		if elf.DynTag(d.Tag) == elf.DT_NEEDED {
			r.entries[i].Val = renamed(d.Val)
		}
	}
	// The loader matches each group of needed symbol versions to its library by name.
	offset := r.offsetOf(r.value(elf.DT_VERNEED))
	for range min(r.value(elf.DT_VERNEEDNUM), uint64(len(r.entries))) {
		var need struct{ VersionAndCount, File, Aux, Next uint32 }
		r.read(offset, &need)
		need.File = uint32(renamed(uint64(need.File)))
		r.write(offset, need)
		offset += uint64(need.Next)
	}
	if linkage.Soname != "" {
		r.entries = append(r.entries, elf.Dyn64{Tag: int64(elf.DT_SONAME), Val: r.addString(linkage.Soname)})
	}
	if linkage.RunPath != "" {
		r.entries = append(r.entries, elf.Dyn64{Tag: int64(elf.DT_RUNPATH), Val: r.addString(linkage.RunPath)})
	}
	r.entries = append(r.entries, elf.Dyn64{Tag: int64(elf.DT_NULL)})
	r.appendSegment()
	return r.err
}

// largestAlignment bounds the gap before the new segment. Huge pages take 2 MB.
const largestAlignment = 1 << 26

func (r *relinker) load() error {
	r.read(0, &r.header)
	if elf.Class(r.header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(r.header.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return errors.New("it is not a 64-bit little-endian library")
	}
	r.segments = make([]elf.Prog64, r.header.Phnum)
	r.read(r.header.Phoff, r.segments)
	for _, s := range r.segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD && s.Align > largestAlignment {
			return errors.New("it aligns a segment to more than 64 MB")
		}
		if elf.ProgType(s.Type) == elf.PT_DYNAMIC {
			r.entries = make([]elf.Dyn64, min(s.Filesz, r.size)/uint64(binary.Size(elf.Dyn64{})))
			r.read(s.Off, r.entries)
		}
	}
	if r.err == nil && r.value(elf.DT_STRSZ) == 0 {
		return errors.New("it has no dynamic section")
	}
	r.strings = make([]byte, min(r.value(elf.DT_STRSZ), r.size))
	r.read(r.offsetOf(r.value(elf.DT_STRTAB)), r.strings)
	return r.err
}

func (r *relinker) value(tag elf.DynTag) uint64 {
	if i := slices.IndexFunc(r.entries, func(d elf.Dyn64) bool { return d.Tag == int64(tag) }); i >= 0 {
		return r.entries[i].Val
	}
	return 0
}

func (r *relinker) offsetOf(address uint64) uint64 {
	for _, s := range r.segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD && address >= s.Vaddr && address < s.Vaddr+s.Filesz {
			return address - s.Vaddr + s.Off
		}
	}
	return r.size // reading there fails
}

func (r *relinker) stringAt(offset uint64) string {
	rest := r.strings[min(offset, uint64(len(r.strings))):]
	return string(rest[:max(0, slices.Index(rest, 0))])
}

func (r *relinker) addString(text string) (offset uint64) {
	offset = uint64(len(r.strings))
	r.strings = append(append(r.strings, text...), 0)
	return offset
}

// appendSegment writes the program headers, the entries and the strings, and points the file at them.
func (r *relinker) appendSegment() {
	var end, align uint64 = 0, 1 << 12
	for _, s := range r.segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD {
			end, align = max(end, s.Vaddr+s.Memsz), max(align, s.Align)
		}
	}
	// The segment starts a page in the file and in memory, so that no other maps any of it.
	next := elf.Prog64{Off: (r.size + align - 1) / align * align, Vaddr: (end + align - 1) / align * align}
	added := elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Off: next.Off, Vaddr: next.Vaddr, Paddr: next.Vaddr, Align: align}
	r.segments = append(r.segments, added)
	place := func(table any) elf.Prog64 {
		size := uint64(binary.Size(table))
		placed := elf.Prog64{Off: next.Off, Vaddr: next.Vaddr, Filesz: size}
		next.Off, next.Vaddr = next.Off+size, next.Vaddr+size
		return placed
	}
	headers, dynamic, strings := place(r.segments), place(r.entries), place(r.strings)
	added.Filesz, added.Memsz = next.Off-added.Off, next.Off-added.Off
	r.segments[len(r.segments)-1] = added
	for i := range r.segments {
		s := &r.segments[i]
		if to, moved := map[elf.ProgType]elf.Prog64{elf.PT_PHDR: headers, elf.PT_DYNAMIC: dynamic}[elf.ProgType(s.Type)]; moved {
			s.Off, s.Vaddr, s.Paddr, s.Filesz, s.Memsz = to.Off, to.Vaddr, to.Vaddr, to.Filesz, to.Filesz
		}
	}
	for i, d := range r.entries {
		if value, moved := map[elf.DynTag]uint64{elf.DT_STRTAB: strings.Vaddr, elf.DT_STRSZ: strings.Filesz}[elf.DynTag(d.Tag)]; moved {
			r.entries[i].Val = value
		}
	}
	r.header.Phoff, r.header.Phnum = headers.Off, uint16(len(r.segments))
	r.write(headers.Off, r.segments)
	r.write(dynamic.Off, r.entries)
	r.write(strings.Off, r.strings)
	r.write(0, r.header)
	r.moveSections(dynamic, strings)
}

// moveSections is for tools: the loader does not read sections.
func (r *relinker) moveSections(dynamic, strings elf.Prog64) {
	sections := make([]elf.Section64, r.header.Shnum)
	r.read(r.header.Shoff, sections)
	move := func(s *elf.Section64, to elf.Prog64) { s.Off, s.Addr, s.Size = to.Off, to.Vaddr, to.Filesz }
	for i, s := range sections {
		if elf.SectionType(s.Type) == elf.SHT_DYNAMIC && int(s.Link) < len(sections) {
			move(&sections[i], dynamic)
			move(&sections[s.Link], strings)
		}
	}
	r.write(r.header.Shoff, sections)
}
