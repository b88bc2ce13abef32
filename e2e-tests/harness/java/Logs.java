import java.util.Collections;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ExecutorResourceRequests;
import org.apache.spark.resource.ResourceProfileBuilder;
import scala.Tuple2;

/** Jobs that each leave an event log of another shape. It takes a name and a scale. */
public class Logs {
  public static void main(String[] args) throws InterruptedException {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      switch (args[0]) {
        case "many" -> many(spark, (int) Double.parseDouble(args[1]));
        case "retries" -> retries(spark);
        case "halt" -> {
          many(spark, 2);
          Thread.sleep(2000);
          Runtime.getRuntime().halt(1);
        }
        default -> throw new IllegalArgumentException(args[0]);
      }
      System.out.println("e2e: finished");
    }
  }

  private static void many(JavaSparkContext spark, int jobs) {
    for (int job = 0; job < jobs; job++) {
      tasks(spark, 200).count();
    }
  }

  /** A task throws, an executor dies with its shuffle files, and a stage has a profile of its own. */
  private static void retries(JavaSparkContext spark) {
    tasks(spark, 4)
        .mapToPair(
            one -> {
              Thread.sleep(200);
              if (isFirstTryOf(1)) {
                throw new IllegalStateException("e2e: on purpose");
              }
              return new Tuple2<>(TaskContext.getPartitionId(), one);
            })
        .reduceByKey(Integer::sum, 3)
        .foreach(
            pair -> {
              if (isFirstTryOf(2)) {
                Runtime.getRuntime().halt(137);
              }
            });
    ExecutorResourceRequests larger = new ExecutorResourceRequests().cores(1).memory("900m");
    tasks(spark, 2)
        .map(one -> hold(600))
        .withResources(new ResourceProfileBuilder().require(larger).build())
        .count();
  }

  private static int hold(int mebibytes) throws InterruptedException {
    // In pieces, since the heap may have no gap for one so large an array.
    byte[][] held = new byte[mebibytes * 16][1 << 16];
    Thread.sleep(300);
    return held.length;
  }

  private static boolean isFirstTryOf(int partition) {
    TaskContext task = TaskContext.get();
    return task.partitionId() == partition && task.attemptNumber() + task.stageAttemptNumber() == 0;
  }

  private static JavaRDD<Integer> tasks(JavaSparkContext spark, int count) {
    return spark.parallelize(Collections.nCopies(count, 1), count);
  }
}
