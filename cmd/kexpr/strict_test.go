package main

import _ "github.com/kexpr/kexpr/internal/prove/examine/strict" // a withheld answer fails its transcript
