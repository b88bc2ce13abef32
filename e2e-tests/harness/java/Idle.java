import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A driver that asks for its executors, and stops at the next line of input. */
public class Idle {
  static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));

  public static void main(String[] args) throws IOException {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      if (List.of(args).contains("--backlog")) {
        // No executor ever starts, so dynamic allocation climbs to its maximum.
        spark.parallelize(List.of(1), 200).countAsync();
      }
      System.out.println("e2e: started, with parallelism " + spark.defaultParallelism());
      INPUT.readLine();
    }
  }
}
