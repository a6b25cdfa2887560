// sc: safe, ra: safe, c11: safe
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

pthread_mutex_t savings_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t checking_lock = PTHREAD_MUTEX_INITIALIZER;
int savings = 10, checking = 10;

static void *withdraw(void *arg)
{
	pthread_mutex_lock(&savings_lock);
	pthread_mutex_lock(&checking_lock);
	savings -= 1;
	checking += 1;
	pthread_mutex_unlock(&checking_lock);
	pthread_mutex_unlock(&savings_lock);
	return NULL;
}

static void *deposit(void *arg)
{
	pthread_mutex_lock(&savings_lock);
	pthread_mutex_lock(&checking_lock);
	checking -= 2;
	savings += 2;
	pthread_mutex_unlock(&checking_lock);
	pthread_mutex_unlock(&savings_lock);
	return NULL;
}

int main(void)
{
	pthread_t t0, t1;

	pthread_create(&t0, NULL, withdraw, NULL);
	pthread_create(&t1, NULL, deposit, NULL);
	pthread_join(t0, NULL);
	pthread_join(t1, NULL);
	assert(savings + checking == 20);
	return 0;
}
