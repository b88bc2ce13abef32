import java.util.Arrays;

/** Jobs whose tasks mostly sleep, so that two cores can stand for many executors. */
class IdleWorkloads extends Workloads {
  /** By default Spark makes one partition for each core, so fewer executors have larger ones. */
  void shares() {
    sleep(1, 8000);
    int count = spark.defaultParallelism();
    int chunks = scaled(1200 * CHUNKS_A_MIB) / count;
    tasks(count).map(task -> chunks(chunks).stream().mapToInt(Arrays::hashCode).sum()).collect();
    sleep(1, 24_000);
  }

  void idle() {
    for (int stage = 0; stage < 3; stage++) {
      sleep(1, 9000);
    }
  }

  void waves() {
    sleep(8, 5000);
    sleep(5, 5000);
  }

  void bursty() {
    sleep(8, 1000);
    sleep(1, 14_000);
    sleep(4, 500);
    sleep(1, 6000);
  }

  /** It needs every executor, and then only one. */
  void lingering() {
    sleep(6, 4000);
    sleep(1, 21_000);
  }

  /** A task works a little too, so that there is CPU time to compare. */
  private void sleep(int tasks, int milliseconds) {
    int pause = scaled(milliseconds);
    tasks(tasks)
        .map(
            task -> {
              Thread.sleep(pause);
              return work(new byte[2 << 20]);
            })
        .collect();
  }
}
