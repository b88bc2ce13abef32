//! Properties are read as Java reads them.

use crate::support::*;

#[rstest]
#[case::equals("spark.executor.memory=4g")]
#[case::colon("spark.executor.memory : 4g")]
#[case::tabs("\t spark.executor.memory\t\t4g \t")]
#[case::comments(
    "# spark.executor.memory=1g \\\nspark.executor.memory=4g\n! spark.executor.memory=2g"
)]
#[case::last_wins("spark.executor.memory=1g\nspark.executor.memory=4g")]
#[case::continued("spark.executor.\\\r\n    memory = \\\n  4g\\")]
#[case::escapes("spark\\.executor.memory=\\u0034g\nspark.master=k8s\\://h\nspark.local.dir=C:\\\\")]
#[case::windows("\u{feff}spark.executor.memory 4g\r\n\r\nspark.app.name étl\r\n")]
#[case::old_mac("spark.app.name x\rspark.executor.memory 4g\r")]
#[case::java_options(
    "spark.driver.extraJavaOptions -Xss1m -Dspark.executor.memory=1g\nspark.executor.memory 4g"
)]
fn each_spelling_gives_the_same_total(#[case] conf: &str) {
    assert_eq!(create(&group(conf)).run().min_resources(), ["3", "10418Mi"]);
}

#[rstest]
#[case::pasted_flags("--conf spark.executor.memory=4g", "--conf")]
#[case::json("{\"spark.executor.memory\": \"4g\"}", "{\"spark.executor.memory\"")]
#[case::list("- spark.executor.memory=4g", "-")]
#[case::folded("spark.app.name etl spark.executor.memory 4g", "spark.app.name")]
fn an_annotation_in_another_format_is_not_taken_for_defaults(
    #[case] conf: &str,
    #[case] key: &str,
) {
    assert_eq!(
        create(&group(conf)).run().denial(),
        format!(
            "[size-syntax] spark-sizing/conf is not in spark-defaults.conf format at \"{key}\". Write one setting a line, such as spark.executor.memory=4g."
        )
    );
}

#[test]
fn a_malformed_escape_names_its_key() {
    assert_eq!(
        create(&group("spark.local.dir=C:\\users")).run().denial(),
        "[size-syntax] spark-sizing/conf has a malformed \\u escape under the key \"spark.local.dir\". Write four hex digits after it, or double the backslash."
    );
}
