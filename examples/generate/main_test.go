package main

func Example() {
	main()
	// Output:
	// k(x, y) = 0.852144
	// density = [0.3811 0.0005 0.1592]
}
