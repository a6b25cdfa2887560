// sc: safe, ra: safe, c11: safe
// Every kind of statement, and the operators that skip an operand.
#include <assert.h>

static int calls;

static int called(int value)
{
	calls++;
	return value;
}

static int weigh(int kind)
{
	int weight = 0;

	switch (kind) {
	case 0:
		weight += 1;
		/* fall through */
	case 1: {
		weight += 10;
		break;
	}
	default:
		weight = -1;
		break;
	case 'x':
		return 99;
	}
	return weight;
}

static int collatz(int n)
{
	int steps = 0;
again:
	if (n == 1)
		goto done;
	n = n % 2 ? 3 * n + 1 : n / 2;
	steps++;
	goto again;
done:
	return steps;
}

static int sign(int n)
{
	if (n < 0)
		return -1;
	else if (n == 0)
		return 0;
	else
		return 1;
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(void)
{
	int sum = 0, i, j;

	for (i = 0, j = 10; i < j; i++, j--) {
		if (i == 1)
			continue;
		switch (i) {
		case 2:
			continue;
		}
		sum += j;
	}
	assert(sum == 23);
	do
		sum--;
	while (sum > 100);
	for (;;)
		if (--sum == 20)
			break;
	assert(sum == 20);
	assert(weigh(0) == 11 && weigh(1) == 10 && weigh(7) == -1 && weigh('x') == 99);
	assert(collatz(6) == 8 && fibonacci(7) == 13 && sign(-4) + sign(0) == -sign(9));
	assert((called(0) && called(1)) == 0 && calls == 1);
	assert((called(2) || called(1)) == 1 && calls == 2);
	assert((called(0) ? called(1) : called(5)) == 5 && calls == 4);
	assert((called(7) ?: 1) == 7 && (called(1), calls) == 6);
	assert(({ int twice = sum * 2; twice + 1; }) == 41);
	return 0;
}
