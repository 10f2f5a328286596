package cuda

import (
	"cmp"
	"context"
	"fmt"
	"time"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

const (
	bufferBytes  = 256 << 20 // the most for a band or a launch, here and on the card
	mostSegments = 1<<16 - 1 // along a grid's second axis
)

// A span is the rows or columns from lo to hi, half open.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// A sweep visits all pairs: x in bands of rows and, for each band, y in launches of whole segments.
type sweep[T rt.Float] struct {
	*engine[T]
	spec ptx.Spec
	x    rt.Matrix[T]
	y    *pointSet[T]

	weights func(rows, cols span, stride int) []T          // returns a launch's, as ptx.ArgWeights has them
	entries func(rows, cols span, values rt.Matrix[T])     // takes a launch's, for ptx.Gram
	band    func(rows span, sums rt.Matrix[float64]) error // ends a band; the sums have a column for each row

	code    *module
	segment int // points in one
	height  int // rows in a band
	width   int // the most segments in a launch

	onCard struct{ x, y, uniform, weights, out, totals pointer }
	buffer []T
}

func (s *sweep[T]) run(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.spec.Norms = s.y.norms
	if s.code, err = s.module(moduleKey{s.source, s.dim, s.spec}, func() string { return s.plan.Module(s.spec) }); err != nil {
		return err
	}
	c := &s.onCard
	defer func() {
		err = cmp.Or(err, s.free(c.x), s.free(c.y), s.free(c.uniform), s.free(c.weights), s.free(c.out), s.free(c.totals))
	}()
	if err = s.reserve(); err == nil && s.plan.Wide {
		err = upload(s.Device, c.uniform, s.host.Uniform)
	}
	for lo := 0; lo < s.x.Rows && err == nil; lo += s.height {
		err = s.runBand(ctx, span{lo, min(lo+s.height, s.x.Rows)})
	}
	return err
}

// segmentLength depends on the kernel and the number of points alone, and so does the order of a sum.
func (s *sweep[T]) segmentLength() int {
	const (
		enough    = 128     // segments to keep a card busy with one block of rows
		blockWork = 1 << 19 // instructions for each row, so that no block runs long
	)
	return ptx.Tile * max(1, min(ceilDiv(s.y.Rows, enough*ptx.Tile), ptx.Tile, blockWork/s.plan.Work/ptx.Tile))
}

// grid returns the blocks, and the threads in each, for so many rows, and the rows that they cover.
func (s *sweep[T]) grid(rows int) (blocks, threads, padded int) {
	each := s.plan.Rows(s.spec)
	threads = min(ptx.Threads, roundUp(ceilDiv(rows, each), s.warp))
	blocks = ceilDiv(rows, threads*each)
	return blocks, threads, blocks * threads * each
}

// reserve chooses the bands and launches that fit the card, and allocates for them.
func (s *sweep[T]) reserve() error {
	room, err := s.room()
	if err != nil {
		return err
	}
	// The bytes for a row, for a segment, and for a row's meeting with a segment.
	s.segment = s.segmentLength()
	size := sizeOf[T]()
	uniform, rowX, rowTotals := 0, s.plan.PointSlots(tape.Left, s.y.norms)*size, 8*s.spec.Sums
	var segmentY, segmentV, meetingW int
	meetingOut := s.spec.Sums * size
	switch s.spec.Kind {
	case ptx.Gram:
		meetingOut = s.segment * size
	case ptx.Mul:
		segmentV = s.segment * s.spec.Sums * size
	case ptx.Weigh:
		meetingW = s.segment * size
	}
	if s.y.onCard == 0 {
		segmentY = s.segment * s.pointBytes(s.y)
	}
	if s.plan.Wide {
		uniform = len(s.host.Uniform) * size
	}
	row, segment, meeting := rowX+rowTotals, segmentY+segmentV, meetingOut+meetingW

	_, _, fewest := s.grid(1)
	if least := uniform + segment + fewest*(row+meeting); least > room {
		return fmt.Errorf("%s: it has %d bytes to spare, and the smallest band takes %d", causes[outOfMemory], room, least)
	}
	room -= uniform
	s.height = max(fewest, min(min(room-segment, bufferBytes)/2/(row+meeting), firstPace/s.segment/s.plan.Work))
	if block := ptx.Threads * s.plan.Rows(s.spec); s.height >= block {
		s.height -= s.height % block
	} else {
		s.height -= s.height % fewest
	}
	_, _, all := s.grid(s.x.Rows)
	s.height = min(s.height, all)
	s.width = max(1, min(min(room-s.height*row, bufferBytes)/(segment+s.height*meeting), ceilDiv(s.y.Rows, s.segment), mostSegments))

	allocate := func(bytes int) (p pointer) {
		if err == nil {
			p, err = s.allocate(bytes)
		}
		return p
	}
	c := &s.onCard
	c.uniform, c.x, c.totals = allocate(uniform), allocate(s.height*rowX), allocate(s.height*rowTotals)
	c.y, c.weights, c.out = allocate(s.width*segmentY), allocate(s.width*(segmentV+s.height*meetingW)), allocate(s.width*s.height*meetingOut)
	return err
}

func (s *sweep[T]) runBand(ctx context.Context, rows span) error {
	_, _, padded := s.grid(rows.len())
	err := s.send(ctx, s.onCard.x, tape.Left, s.x.Slice(rows.lo, rows.hi), padded)
	sums := rt.Dense(make([]float64, s.spec.Sums*padded), s.spec.Sums, padded)
	if err == nil && sums.Rows > 0 {
		err = s.clear(s.onCard.totals, 8*len(sums.Data))
	}
	for cols := (span{}); cols.hi < s.y.Rows && err == nil; {
		segments := max(1, min(s.width, s.code.pace/s.plan.Work/s.segment/padded))
		cols = span{cols.hi, min(cols.hi+segments*s.segment, s.y.Rows)}
		err = cmp.Or(s.runLaunch(ctx, rows, cols), ctx.Err())
	}
	if err == nil && sums.Rows > 0 {
		err = download(s.Device, sums.Data, s.onCard.totals)
	}
	if err != nil {
		return err
	}
	sums.Cols = rows.len()
	return s.band(rows, sums)
}

// send packs points in panels of a width, and copies them to the card.
func (s *sweep[T]) send(ctx context.Context, to pointer, stage tape.Stage, points rt.Matrix[T], width int) (err error) {
	if s.buffer, err = s.pack(ctx, s.buffer, stage, points, width, s.y.norms); err != nil {
		return err
	}
	return upload(s.Device, to, s.buffer)
}

func (s *sweep[T]) runLaunch(ctx context.Context, rows, cols span) (err error) {
	c, size := &s.onCard, sizeOf[T]()
	blocks, threads, padded := s.grid(rows.len())
	points, segments, sums := roundUp(cols.len(), s.plan.Panel), ceilDiv(cols.len(), s.segment), s.spec.Sums*padded
	y := s.y.onCard + pointer(cols.lo*s.pointBytes(s.y))
	if s.y.onCard == 0 {
		y, err = c.y, s.send(ctx, c.y, tape.Right, s.y.Slice(cols.lo, cols.hi), s.plan.Panel)
	}
	if err == nil && s.spec.Kind == ptx.Weigh { // the rows that only fill a block weigh nothing
		err = cmp.Or(s.clear(c.out, segments*sums*size), s.clear(c.weights, padded*points*size))
	}
	if err == nil && s.weights != nil {
		err = upload(s.Device, c.weights, s.weights(rows, cols, points))
	}
	if err != nil {
		return err
	}

	args := [ptx.Args]uint64{
		ptx.ArgOut: uint64(c.out), ptx.ArgX: uint64(c.x), ptx.ArgY: uint64(y), ptx.ArgWeights: uint64(c.weights), ptx.ArgUniform: uint64(c.uniform),
		ptx.ArgRows: uint64(padded), ptx.ArgPoints: uint64(points), ptx.ArgSegment: uint64(s.segment), ptx.ArgStride: uint64(points),
	}
	var uniform unsafe.Pointer
	if !s.plan.Wide && len(s.host.Uniform) > 0 {
		uniform = unsafe.Pointer(&s.host.Uniform[0])
	}
	start := time.Now()
	if err := s.launch(s.code.pairs, blocks, segments, threads, args[:], uniform); err != nil {
		return err
	}
	s.code.keepPace(padded*points*s.plan.Work, time.Since(start))

	if s.spec.Kind != ptx.Gram {
		threads = min(ptx.Threads, roundUp(sums, s.warp))
		return s.launch(s.code.total, ceilDiv(sums, threads), 1, threads, []uint64{uint64(c.totals), uint64(c.out), uint64(sums), uint64(segments)}, nil)
	}
	s.buffer = resize(s.buffer, rows.len()*points)
	if err = download(s.Device, s.buffer, c.out); err == nil {
		s.entries(rows, cols, rt.Matrix[T]{Data: s.buffer, Rows: rows.len(), Cols: cols.len(), Stride: points})
	}
	return err
}
