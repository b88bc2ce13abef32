import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ExecutorResourceRequests;
import org.apache.spark.resource.ResourceProfileBuilder;

/**
 * Sums squares, in a stage for each step. An argument is a setting to make in code, as KEY=VALUE, or
 * a step. With no step among them, each line of input is one.
 */
public class Stages {
  public static void main(String[] args) throws IOException {
    SparkConf conf = new SparkConf();
    List<String> steps = new ArrayList<>();
    for (String argument : args) {
      String[] setting = argument.split("=", 2);
      if (setting.length == 2) {
        conf.set(setting[0], setting[1]);
      } else {
        steps.add(argument);
      }
    }
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      (steps.isEmpty() ? input.lines() : steps.stream()).forEach(step -> run(spark, step));
    }
  }

  /** A step is TASKS:MILLISECONDS, and with :CORES it has a resource profile of its own. */
  private static void run(JavaSparkContext spark, String step) {
    String[] parts = step.split(":");
    int tasks = Integer.parseInt(parts[0]);
    int pause = Integer.parseInt(parts[1]);
    JavaRDD<Integer> squares =
        spark
            .parallelize(IntStream.rangeClosed(1, tasks).boxed().toList(), tasks)
            .map(
                number -> {
                  Thread.sleep(pause);
                  return number * number;
                });
    if (parts.length > 2) {
      ExecutorResourceRequests executor =
          new ExecutorResourceRequests().cores(Integer.parseInt(parts[2])).memory("512m");
      squares = squares.withResources(new ResourceProfileBuilder().require(executor).build());
    }
    System.out.println("e2e: " + step + " gave " + squares.reduce(Integer::sum));
  }
}
