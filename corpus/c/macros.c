// sc: safe, ra: safe, c11: safe
// The preprocessor: pasting, quoting, variadics, rescanning and conditions.
#include <assert.h>
#include <stdio.h>

#define SQUARE(x) ((x) * (x))
#define GLUE(a, b) a##b
#define EXPANDED_GLUE(a, b) GLUE(a, b)
#define QUOTE(x) #x
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define LOG(format, ...) printf(format, ##__VA_ARGS__)
#define SWAP(a, b)                   \
	do {                         \
		__typeof__(a) t = a; \
		a = b;               \
		b = t;               \
	} while (0)
#define ONCE(x) (*(volatile __typeof__(x) *)&(x))
#define LEVEL 2

#if defined(MISSING) || LEVEL < 2
#error the first branch
#elif LEVEL == 2 && (1 ? -1 > 0u : 1 / 0)
#define CHOSEN 20
#else
#define CHOSEN 30
#endif

_Static_assert(CHOSEN == 20, "the second branch");

int value2 = 7, self = 1;
#define self (self + 1)

int main(void)
{
	int a = 1, b = 2;

	SWAP(a, b);
	LOG("swapped\n");
	LOG("%d\n", a++);
	ONCE(value2) = ONCE(value2) + 1;
	assert(a == 3 && b == 1 && SQUARE(SQUARE(a)) == 81 && self == 2);
	assert(EXPANDED_GLUE(value, LEVEL) == 8 && GLUE(, 5) == 5 && GLUE(1, 0) == 10);
	assert(sizeof QUOTE(a  +  "b") == 8 && COUNT(x) == 1 && COUNT(x, (y, z)) == 2);
	return 0;
}
