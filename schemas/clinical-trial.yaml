# extractor run trials.nbib --schema clinical-trial
fields:
  condition: {type: phrase, description: The disease or condition studied}
  design:
    type: choice
    options: [randomised trial, other trial, observational study, review, other]
    description: The design of the study
  interventions: {type: name, many: true, description: "The drugs, devices or procedures tested"}
  comparator: {type: name, description: "What they are compared with, such as placebo"}
  participants:
    description: How many people took part in all
    fields:
      count: {type: figure, description: The number of participants}
  blinded: {type: flag, description: Whether the abstract says that the study was blinded}
  outcomes:
    many: true
    description: The main measured results
    fields:
      figure: {type: figure, description: The number with its unit}
      outcome: {type: phrase, description: What was measured}
      group: {type: name, description: The group in which it was measured}
added:
  effects:
    many: true
    description: Each estimate of an effect that compares two groups
    fields:
      estimate: {type: figure, description: "The point estimate, such as 0.72"}
      measure:
        type: choice
        options: [hazard ratio, risk ratio, odds ratio, risk difference, mean difference, other]
        description: The effect measure
      interval: {type: name, description: "The two ends of its confidence interval, as written"}
      level: {type: number, description: "The confidence level in percent, such as 95"}
      outcome: {type: phrase, description: What was measured}
