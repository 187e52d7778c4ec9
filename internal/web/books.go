package web

import (
	"slices"
	"sync"

	"cairn/internal/patch"
)

// keptBooks is how many long patches stay ready. Each takes at most a megabyte of memory.
const keptBooks = 8

// bookKey names a file of an open diff.
type bookKey struct {
	diff string
	file int
}

type keptBook struct {
	key bookKey
	*patch.Book
}

// books keeps the long patches that were read last, so that turning a page runs no git. A patch of one page is not kept.
type books struct {
	mu sync.Mutex
	// kept has the most recently used one last.
	kept []keptBook
}

// read calls look with a book, which it opens unless it is kept. The book stays open meanwhile.
func (b *books) read(key bookKey, open func() (*patch.Book, error), look func(*patch.Book) error) error {
	if found, err := b.readKept(key, look); found {
		return err
	}
	book, err := open() // This runs git, so it must not hold up the pages of other books.
	if err != nil {
		return err
	}
	err = look(book)
	if len(book.Contents) <= 1 {
		book.Close()
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.kept = append(b.kept, keptBook{key, book}); len(b.kept) > keptBooks {
		b.kept[0].Close()
		b.kept = slices.Delete(b.kept, 0, 1)
	}
	return err
}

func (b *books) readKept(key bookKey, look func(*patch.Book) error) (found bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.kept, func(k keptBook) bool { return k.key == key })
	if i < 0 {
		return false, nil
	}
	book := b.kept[i]
	b.kept = append(slices.Delete(b.kept, i, i+1), book)
	return true, look(book.Book)
}

func (b *books) closeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, book := range b.kept {
		book.Close()
	}
	b.kept = nil
}
