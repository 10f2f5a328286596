//go:build linux

package cuda

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// memory is a card's. The high half of an address numbers its allocation.
type memory [][]byte

// unwritten returns memory in which every number is NaN.
func unwritten(size int) []byte { return bytes.Repeat([]byte{0xff}, size) }

func within(space string, data []byte, offset uint64, size int) []byte {
	if offset+uint64(size) > uint64(len(data)) {
		panic(fmt.Sprintf("%d bytes at %d lie outside %d of %s memory", size, offset, len(data), space))
	}
	return data[offset:][:size]
}

func (m memory) at(p pointer, size int) []byte {
	return within("global", m[p>>32], uint64(uint32(p)), size)
}

// A block is threads that share memory.
type block struct {
	*program
	global memory
	args   [][]byte
	tile   []byte
}

// run takes each block's threads one by one from a barrier to the next, so a
// thread sees what another wrote too early or too late wherever a barrier lacks.
func (p *program) run(global memory, args [][]byte, gridX, gridY, threads int) {
	registers := make([][]uint64, threads)
	for index := range gridX * gridY {
		b, next := block{p, global, args, unwritten(p.shared)}, make([]int, threads)
		for t := range registers {
			registers[t] = append(registers[t][:0], p.registers...)
			for name, v := range map[string]int{"%tid.x": t, "%ntid.x": threads, "%ctaid.x": index % gridX, "%ctaid.y": index / gridX} {
				if place, ok := p.names[name]; ok {
					registers[t][place] = uint64(v)
				}
			}
		}
		for next[0] >= 0 {
			for t := range next {
				next[t] = b.resume(registers[t], next[t])
			}
			if slices.Min(next) != slices.Max(next) {
				panic("the threads of a block wait at different barriers")
			}
		}
	}
}

// resume returns the place after the next barrier, or -1 at the end.
func (b *block) resume(r []uint64, pc int) int {
	for code := b.code; ; {
		in := &code[pc]
		pc++
		switch in.op {
		case opCompute:
			r[in.d] = in.compute(r[in.a], r[in.b], r[in.c])
		case opMove:
			r[in.d] = r[in.a]
		case opAdd:
			r[in.d] = r[in.a] + r[in.b]
		case opFMA64:
			r[in.d] = bits64(math.FMA(math.Float64frombits(r[in.a]), math.Float64frombits(r[in.b]), math.Float64frombits(r[in.c])))
		case opLoad, opStore:
			b.move(in, r)
		case opBranch:
			if r[in.a] == in.want {
				pc = in.d
			}
		case opBarrier:
			return pc
		case opReturn:
			return -1
		}
	}
}

func (b *block) move(in *instruction, r []uint64) {
	address, size := r[in.a]+in.offset, in.size*len(in.values)
	if address&uint64(size-1) != 0 {
		panic(fmt.Sprintf("%d bytes at %#x of %s memory are not aligned", size, address, in.space))
	}
	var data []byte
	switch in.space {
	case "shared":
		data = within(in.space, b.tile, address, size)
	case "param":
		data = within(in.space, b.args[address/paramStep], address%paramStep, size)
	default:
		data = b.global.at(pointer(address), size)
	}
	for i, place := range in.values {
		switch order := binary.LittleEndian; {
		case in.op == opLoad && in.size == 8:
			r[place] = order.Uint64(data[8*i:])
		case in.op == opLoad:
			r[place] = uint64(order.Uint32(data[4*i:]))
		case in.size == 8:
			order.PutUint64(data, r[place])
		default:
			order.PutUint32(data, uint32(r[place]))
		}
	}
}
