// sc: assertion, ra: assertion, c11: assertion
// The loop runs one element too far.
#include <stddef.h>

int values[3];

int main(void)
{
	for (size_t i = 0; i <= 3; i++)
		values[i] = 1;
	return 0;
}
