// sc: safe, ra: assertion, c11: safe
// Guesses, assumptions and an atomic function, which under RA may still read a stale value.
#include <assert.h>
#include <pthread.h>

extern _Bool __VERIFIER_nondet_bool(void);
extern void __VERIFIER_assume(int);

int counter;

void __VERIFIER_atomic_add(int amount) { counter += amount; }

static void *worker(void *arg)
{
	int amount = __VERIFIER_nondet_bool() + __VERIFIER_nondet_bool();

	__VERIFIER_assume(amount != 0);
	__VERIFIER_atomic_add(amount);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	assert(counter >= 2 && counter <= 4);
	return 0;
}
