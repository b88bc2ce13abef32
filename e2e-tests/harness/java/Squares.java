import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A job with enough tasks waiting for dynamic allocation to climb to its maximum. */
public class Squares {
  public static void main(String[] args) {
    List<Integer> numbers = IntStream.rangeClosed(1, 40).boxed().toList();
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      int sum = spark.parallelize(numbers, numbers.size()).map(Squares::slowly).reduce(Integer::sum);
      System.out.println("e2e: squares " + sum);
    }
  }

  private static int slowly(int number) throws InterruptedException {
    Thread.sleep(300);
    return number * number;
  }
}
