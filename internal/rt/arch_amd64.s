//go:build amd64 && !purego

#include "textflag.h"

// func cpuid(leaf uint32) (a, b, c uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, a+8(FP)
	MOVL BX, b+12(FP)
	MOVL CX, c+16(FP)
	RET

// func xgetbv() uint32
TEXT ·xgetbv(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, ret+0(FP)
	RET

// PAIRS loads two neighbouring columns of four rows.
#define PAIRS(row, offset, first, second) \
	VMOVUPD     offset(row), X8                \
	VMOVUPD     offset(row)(R9*1), X9          \
	VINSERTF128 $1, offset(row)(R9*2), Y8, Y8  \
	VINSERTF128 $1, offset(row)(R11*1), Y9, Y9 \
	VUNPCKLPD   Y9, Y8, first                  \
	VUNPCKHPD   Y9, Y8, second

// STORE writes a cache line to each of four rows.
#define STORE(move) \
	move Y0, (BX)          \
	move Y4, 32(BX)        \
	move Y1, (BX)(R8*1)    \
	move Y5, 32(BX)(R8*1)  \
	move Y2, (BX)(R8*2)    \
	move Y6, 32(BX)(R8*2)  \
	move Y3, (BX)(R10*1)   \
	move Y7, 32(BX)(R10*1)

// func transpose64(dst, src *float64, dstStride, srcStride, rows, cols int, stream bool)
// It moves 8 rows of 4 columns at a time.
TEXT ·transpose64(SB), NOSPLIT, $0-49
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ dstStride+16(FP), R8
	MOVQ srcStride+24(FP), R9
	MOVQ cols+40(FP), DX
	SHLQ $3, R8
	SHLQ $3, R9
	LEAQ (R8)(R8*2), R10
	LEAQ (R9)(R9*2), R11

	// R13 is 0 when stores may bypass the cache: they must fill whole lines.
	MOVQ    DI, AX
	ORQ     R8, AX
	ANDQ    $63, AX
	MOVBQZX stream+48(FP), R13
	XORQ    $1, R13
	ORQ     AX, R13

columns:
	MOVQ SI, AX
	MOVQ DI, BX
	MOVQ rows+32(FP), CX

rows:
	LEAQ (AX)(R9*4), R12
	PAIRS(AX, 0, Y0, Y1)
	PAIRS(AX, 16, Y2, Y3)
	PAIRS(R12, 0, Y4, Y5)
	PAIRS(R12, 16, Y6, Y7)
	TESTQ R13, R13
	JZ bypass
	STORE(VMOVUPD)
	JMP next

bypass:
	STORE(VMOVNTPD)

next:
	LEAQ (AX)(R9*8), AX
	ADDQ $64, BX
	SUBQ $8, CX
	JNZ rows

	ADDQ $32, SI
	LEAQ (DI)(R8*4), DI
	SUBQ $4, DX
	JNZ columns
	SFENCE
	VZEROUPPER
	RET

// func transpose32(dst, src *float32, dstStride, srcStride, rows, cols int)
// It moves 8 rows of 4 columns at a time.
TEXT ·transpose32(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ dstStride+16(FP), R8
	MOVQ srcStride+24(FP), R9
	MOVQ cols+40(FP), DX
	SHLQ $2, R8
	SHLQ $2, R9
	LEAQ (R8)(R8*2), R10
	LEAQ (R9)(R9*2), R11

columns:
	MOVQ SI, AX
	MOVQ DI, BX
	MOVQ rows+32(FP), CX

rows:
	LEAQ (AX)(R9*4), R12
	VMOVUPS (AX), X0
	VINSERTF128 $1, (R12), Y0, Y0
	VMOVUPS (AX)(R9*1), X1
	VINSERTF128 $1, (R12)(R9*1), Y1, Y1
	VMOVUPS (AX)(R9*2), X2
	VINSERTF128 $1, (R12)(R9*2), Y2, Y2
	VMOVUPS (AX)(R11*1), X3
	VINSERTF128 $1, (R12)(R11*1), Y3, Y3
	VUNPCKLPS Y1, Y0, Y4
	VUNPCKHPS Y1, Y0, Y5
	VUNPCKLPS Y3, Y2, Y6
	VUNPCKHPS Y3, Y2, Y7
	VUNPCKLPD Y6, Y4, Y0
	VUNPCKHPD Y6, Y4, Y1
	VUNPCKLPD Y7, Y5, Y2
	VUNPCKHPD Y7, Y5, Y3
	VMOVUPS Y0, (BX)
	VMOVUPS Y1, (BX)(R8*1)
	VMOVUPS Y2, (BX)(R8*2)
	VMOVUPS Y3, (BX)(R10*1)
	LEAQ (AX)(R9*8), AX
	ADDQ $32, BX
	SUBQ $8, CX
	JNZ rows

	ADDQ $16, SI
	LEAQ (DI)(R8*4), DI
	SUBQ $4, DX
	JNZ columns
	VZEROUPPER
	RET
