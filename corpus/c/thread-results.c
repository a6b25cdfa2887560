// sc: safe, ra: safe, c11: safe
// Arguments, results, thread-local variables and pthread_exit.
#include <assert.h>
#include <pthread.h>
#include <stdint.h>

struct job { int input, output; };

_Thread_local int own = 10;

static void *square(void *argument)
{
	struct job *job = argument;

	own += job->input;
	job->output = own * own;
	return job;
}

static void *leave(void *argument)
{
	pthread_exit((void *)((intptr_t)argument + own));
}

int main(void)
{
	struct job jobs[2] = { { 1 }, { 2 } };
	void *(*start)(void *) = leave;
	pthread_t threads[3];
	void *result;

	own = 0;
	for (int i = 0; i < 2; i++)
		pthread_create(threads + i, NULL, square, &jobs[i]);
	pthread_create(&threads[2], NULL, start, (void *)5);
	assert(!pthread_equal(threads[0], pthread_self()));
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], &result);
	assert(result == &jobs[1] && jobs[0].output == 121 && jobs[1].output == 144);
	pthread_join(threads[2], &result);
	assert((intptr_t)result == 15 && own == 0);
	return 0;
}
