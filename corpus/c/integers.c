// sc: safe, ra: safe, c11: safe
// Widths, promotions, the usual conversions and wrapping.
#include <assert.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef unsigned char byte;
enum color { RED, GREEN = 5, BLUE };

static uint32_t hash(uint32_t x) { return (x ^ x >> 16) * 0xed5ad4bbu; }
static uint64_t mix(uint64_t x) { return (x ^ x >> 31) * 0x9e3779b97f4a7c15ull; }
static int below(long a, unsigned long b) { return (unsigned long)a < b; }

int main(void)
{
	byte b = 250;
	signed char c = 127;
	unsigned u = 0;
	int minus = -7, two = 2;
	uint64_t big = UINT64_MAX;
	bool flag = 256;

	b += 10;
	c++;
	u--;
	assert(b == 4 && c == -128 && u == UINT_MAX && flag == 1);
	assert(minus / two == -3 && minus % two == -1 && minus >> 1 == -4);
	assert((unsigned)minus / two == 2147483644u && (long)u == 4294967295);
	assert(~b == -5 && ~u == 0 && -u == 1 && !minus == 0);
	assert(big / 10 == 1844674407370955161 && big % 10 == 5 && big >> 60 == 15);
	assert(big > 1 && big + 2 == 1 && !below(-1, 1) && (short)big == -1);
	assert(hash(0xffffffffu) == 0x2b450000);
	assert(mix(3) == 0xdaa66d2c7ddf743f && 1u << (29 + two) == 0x80000000);
	assert(BLUE == 6 && 'a' == 97 && '\n' == 10 && '\xff' == -1 && 010 == 8);
	assert(sizeof(int) * two == 8 && sizeof(long) - 1 == 7 && sizeof b == 1 && sizeof(b + b) == 4);
	assert((byte)-1 == 255 && (two) - 1 == 1 && (two) * (two) == 4 && ((two) & 3) == 2);
	assert(-two++ == -2 && two == 3 && !u++ == 0 && u == 0);
	assert((two ? minus : 1u) == 4294967289u);
	return 0;
}
