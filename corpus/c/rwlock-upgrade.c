// sc: hang, ra: hang, c11: hang
// A reader asks for the write lock without letting go.
#include <pthread.h>

pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

int main(void)
{
	pthread_rwlock_rdlock(&lock);
	pthread_rwlock_wrlock(&lock);
	return 0;
}
