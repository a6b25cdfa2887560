// sc: safe, ra: safe, c11: safe
// Pointers to locals, into arrays and to functions.
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

typedef int (*operation)(int, int);
struct base { int kind; };
struct derived { struct base base; int extra; };

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static operation table[] = { add, &subtract };
int numbers[] = { 3, 1, 4, 1, 5 };
int *middle = &numbers[2];

static void swap(int *a, int *b)
{
	int saved = *a;
	*a = *b;
	*b = saved;
}

static int fold(const int values[], size_t count, int (*combine)(int, int))
{
	int result = 0;

	for (const int *end = values + count; values < end;)
		result = (*combine)(result, *values++);
	return result;
}

static int doubled(int n)
{
	int *own = &n;
	*own *= 2;
	return n;
}

static size_t length(const char *text)
{
	const char *end = text;

	while (*end)
		end++;
	return end - text;
}

int main(void)
{
	int a = 1, b = 2, *p = &a, **indirect = &p;
	int matrix[2][2] = { { 1, 2 }, { 3, 4 } }, (*row)[2] = matrix;
	struct derived whole = { { 7 }, 8 };
	void *carried = (void *)(intptr_t)-5;

	swap(&a, &b);
	**indirect += 10;
	assert(a == 12 && b == 1 && p == &a && p != &b && p != NULL);
	assert(middle[-1] == 1 && *(middle + 2) == 5 && middle - numbers == 2 && 1[middle] == 1);
	assert(fold(numbers, 5, table[0]) == 14 && table[1](5, 3) == 2 && table[0] == add);
	assert(row[1][0] == 3 && (*++row)[1] == 4 && doubled(21) == 42 && length("four") == 4);
	assert(((struct base *)&whole)->kind == 7 && (int)(intptr_t)carried == -5);
	return 0;
}
