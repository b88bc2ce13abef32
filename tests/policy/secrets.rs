//! A secret is planted in each place of each input, and sought in every output.

use policy_host::fixtures::{self, Capture};

use crate::support::*;

/// It survives the spelling of a name as a label.
const SECRET: &str = "hunter2hunter2";
const URL: &str = "https://me:hunter2hunter2@host/job.jar?sig=a/hunter2hunter2#hunter2hunter2";
/// A report is about these.
const SHOWN: [&str; 6] =
    ["apiVersion", "kind", "name", "namespace", "spark-app-name", "generateName"];

/// The object once for each of its texts, with a secret added to that.
fn planted(object: &Value) -> Vec<Value> {
    fn places(value: &Value, pointer: String, found: &mut Vec<String>) {
        match value {
            Value::String(_) => found.push(pointer),
            Value::Array(items) => {
                items
                    .iter()
                    .zip(0..)
                    .for_each(|(it, index)| places(it, format!("{pointer}/{index}"), found));
            }
            Value::Object(members) => {
                for (key, it) in members.iter().filter(|(key, _)| *key != "managedFields") {
                    places(it, format!("{pointer}/{}", key.replace('/', "~1")), found);
                }
            }
            _ => {}
        }
    }
    let mut pointers = Vec::new();
    places(object, String::new(), &mut pointers);
    let is_shown = |pointer: &&String| {
        SHOWN.iter().any(|it| pointer.ends_with(it) || pointer.ends_with("-name"))
    };
    let with = |pointer: &String| {
        let mut object = object.clone();
        let text = object.pointer_mut(pointer).unwrap();
        *text = format!(
            "{} --password={SECRET} {URL}\nspark.password={SECRET}",
            text.as_str().unwrap()
        )
        .into();
        object
    };
    pointers.iter().filter(|it| !is_shown(it)).map(with).collect()
}

#[test]
fn no_report_on_an_object_has_one() {
    let examples = [
        "worker-sized",
        "worker-config-map",
        "podgroup-dynamic",
        "kubeflow-application",
        "spark-cluster",
    ];
    let mut objects: Vec<_> =
        examples.into_iter().flat_map(|it| fixtures::example(it).unwrap()).collect();
    objects.extend(
        Capture::load("volcano-dynamic")
            .unwrap()
            .requests
            .iter()
            .take(5)
            .map(|it| it["object"].clone()),
    );
    let line = format!(
        "spark-submit --master k8s://{SECRET} --deploy-mode cluster --executor-memory 1m '{URL}'"
    );
    objects.push(batch_job(&pod(json!({"command": ["sh", "-c", line]}))));
    objects.push(driver_config_map(&format!(
        "spark.app.name=job.jar?sig={SECRET}\nspark.executor.memory=1m"
    )));
    let mut all: Vec<_> = objects.iter().flat_map(planted).collect();
    all.extend(objects);
    assert!(all.len() > 100);

    let folder = Folder::of(&[("all.json", Value::from(all.clone()).to_string())]);
    for output in ["text", "text --brief", "json", "sarif", "junit"] {
        let Run { stdout, stderr, .. } = folder.run(&format!("check --output {output} all.json"));
        assert_eq!(stdout.lines().chain(stderr.lines()).find(|line| line.contains(SECRET)), None);
    }
    for object in &all {
        let Outcome { response, log, .. } = create(object).run_natively();
        let said = json!([response.message, response.warnings, log]).to_string();
        assert!(!said.contains(SECRET), "{said}");
    }
}

#[rstest]
fn no_plan_has_one(
    #[values(
        "URL",
        "job.jar?sig=SECRET",
        "--name job.jar?sig=SECRET a.jar",
        "--jars URL a.jar SECRET --conf=SECRET",
        "--conf SECRET a.jar",
        "--conf spark.pw:SECRET a.jar",
        "--conf SECRET== a.jar",
        "--conf spark.pw=SECRET a.jar",
        "--conf spark.pw SECRET a.jar",
        "--password=SECRET a.jar",
        "-pSECRET a.jar",
        "\u{2013}password=SECRET a.jar",
        "spark.pw=SECRET a.jar",
        "--master URL a.jar",
        "--master k8s://URL --deploy-mode cluster a.jar",
        "--deploy-mode SECRET a.jar",
        "--properties-file URL a.jar",
        "--conf spark.kubernetes.namespace=URL a.jar",
        "--conf spark.kubernetes.driver.podTemplateFile=URL a.jar",
        "--driver-java-options -Dpw=SECRET a.jar",
        "--conf spark.executor.extraJavaOptions=-Xmx1g,-Dpw=SECRET a.jar",
        "--name ${PW:-SECRET} a.jar",
        "--executor-memory $(vault SECRET) a.jar",
        "--name {{ a(SECRET) }} a.jar",
        "--executor-memory URL a.jar",
        "--properties-file bad.conf a.jar",
        "--conf spark.kubernetes.executor.podTemplateFile=bad.yaml a.jar"
    )]
    options: &str,
) {
    let fill = |text: &str| text.replace("URL", URL).replace("SECRET", SECRET);
    let folder = Folder::of(&[
        ("bad.conf", fill("spark.pw=SECRET\nspark.pw=\\\nSECRET\\u12")),
        ("bad.yaml", fill("spec: {containers: SECRET}")),
    ]);
    let line = fill(&format!("PW=SECRET spark-submit {options}"));
    for flag in [
        "--output=text",
        "--output=json",
        "--emit=volcano",
        "--emit=coscheduling",
        "--emit=yunikorn",
        "--emit=conf",
    ] {
        let Run { stdout, stderr, .. } = run_in(&folder.path(""), &["plan", flag, "--", &line]);
        // A conf is meant to hold them.
        let said = if flag == "--emit=conf" { stderr } else { stdout + &stderr };
        assert!(!said.contains(SECRET), "{said}");
    }
}
