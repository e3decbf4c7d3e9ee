package engine

import (
	"context"
	"sync"
)

// slots is a semaphore that serves urgent waiters first.
type slots struct {
	mu      sync.Mutex
	free    int
	waiting [2][]chan struct{} // urgent, then ordinary
}

func newSlots(n int) *slots { return &slots{free: n} }

func (s *slots) acquire(ctx context.Context, urgent bool) error {
	granted := make(chan struct{})
	s.mu.Lock()
	switch {
	case s.free > 0:
		s.free--
		close(granted)
	case urgent:
		s.waiting[0] = append(s.waiting[0], granted)
	default:
		s.waiting[1] = append(s.waiting[1], granted)
	}
	s.mu.Unlock()
	// Cancelling kills the holders, so each waiter soon has its turn to give up.
	<-granted
	if err := ctx.Err(); err != nil {
		s.release()
		return err
	}
	return nil
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, queue := range s.waiting {
		if len(queue) > 0 {
			close(queue[0])
			s.waiting[i] = queue[1:]
			return
		}
	}
	s.free++
}
