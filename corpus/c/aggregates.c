// sc: safe, ra: safe, c11: safe
// Arrays and structs: initializers, copies and sizes.
#include <assert.h>
#include <stddef.h>
#include <string.h>

struct point { int x, y; };
typedef struct {
	char tag;
	struct point corners[2];
	struct { long area; };
} shape;

static const int rows = 2;
int grid[2][3] = { { 1, 2, 3 }, { 4 } };
int flat[][2] = { 1, 2, 3, 4, 5 };
int sparse[1000] = { [10] = 1, 2, [999] = 3 };
shape square = { 's', { [1] = { .y = 2, .x = 3 } }, .area = 6 };
char word[] = "hi" "!";

static struct point moved(struct point p, int by)
{
	p.x += by;
	return p;
}

static int next_id(void)
{
	static int last = 40;
	return ++last;
}

int main(void)
{
	int total = 0;

	for (int i = 0; i < rows; i++)
		for (size_t j = 0; j < sizeof grid[0] / sizeof(grid[0][0]); j++)
			total += grid[i][j];
	assert(total == 10 && sizeof flat == 24 && flat[2][0] == 5 && flat[2][1] == 0);
	assert(sparse[11] == 2 && sparse[12] == 0 && sparse[999] == 3);
	assert(sizeof word == 4 && word[2] == '!' && word[3] == 0 && "abc"[1] == 'b');

	shape copy = square;
	copy.corners[0] = moved(copy.corners[1], 4);
	assert(copy.corners[0].x == 7 && square.corners[0].x == 0 && copy.area == 6);
	square = copy;
	assert(square.corners[0].y == 2 && moved((struct point){ 1, 2 }, 1).x == 2);
	assert(sizeof(shape) == 32 && offsetof(shape, area) == 24);

	struct point line[] = { square.corners[0], { 8 } }, other[2];
	memcpy(other, line, sizeof line);
	memset(&square, 0, sizeof(square));
	assert(other[0].x == 7 && other[1].x == 8 && square.tag == 0 && square.corners[1].x == 0);

	int varying[total];
	varying[9] = next_id();
	assert(varying[9] == 41 && next_id() == 42);
	return 0;
}
