import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A job that ends only once an executor has run its tasks. */
public class Sum {
  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      System.out.println("e2e: sum " + spark.parallelize(List.of(1, 2, 3), 2).reduce(Integer::sum));
    }
  }
}
