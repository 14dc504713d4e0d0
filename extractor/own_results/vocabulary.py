"""The field's words for metrics, costs and settings."""

import re

METRIC = re.compile(
    r"""(?<![A-Za-z]) (?:
    (?i: top[ -]?\d+ (?:[ ](?:acc(?:uracy|uracies)?|err(?:or)?))?
      | (?:pix(?:el)?[ ]?)? acc(?:uracy|uracies|s)? | err(?:ors?)?(?:[ ]rates?)? | exact[ -]match
      | (?:m[ia]cro[ -]?)? f-?1 | f[ -](?:score|measure) | prec(?:ision)? | rec(?:all)?
      | (?:mean[ ]|m)? iou | dice | perplexit(?:y|ies) | ppl | (?:log[ -]?)? loss | entropy
      | (?:sacre|code)? bleu(?:rt)? | rouge(?:-?[12l]|-?lsum)? | meteor | cider | spice | chrf
      | bertscore | ndcg | hits? | maj\d? | au-?roc | auprc? | roc-auc | sensitivity | specificity
      | (?:win|success|solve|pass|hit) (?:[ -]rates?)? | spearman | pearson | corr(?:elation)?
      | psnr | ssim | lpips | rmse | min[ ]?dcf | edit[ ]sim(?:ilarity)? | reward | return | mcc )
    | (?:(?:box|mask)[ ])? [mM]?A[PR] (?:[ ]?(?:b?box|mask|bb|mk|val|test)|[bm])?
      (?:[ ]?(?:50|75)|(?<!MAP)[SMLsml])?
    | EM | AUC | M[AS]E | MAPE | MRR | HR | [WCEDPT]ER | F[IV]D | IS | KID | NLL | BP[CBD] | MOTA
    | IDF1 | PQ | NDS | mCE | A?SR | WR | LC | DSC | ECE | MPJPE | PESQ | STOI | SDR | MOS | ANLS
    | MdR | COMET | ^[PR]$ | R-?[12L] | B-?[1-4] | [A-Za-z]*[ ]?(?=@[ ]?[\dk])
    ) (?:[ ]?@[ ]?(?:[\dk.]*[\dk]|\[[^\]]*\]))? (?![A-Za-z])""",
    re.VERBOSE,
)
LOWER_IS_BETTER = re.compile(
    r"↓|(?i:\berr|misclass|ppl|perplex|loss|distance|chamfer|divergence|lpips|dcf|bits.per"
    r"|\b(?:[a-z]?f[iv]d\d*k?|r?msl?e|mae|s?mape|[wcedt]er|nll|bp[cbd]|epe|min[af]de)\b)"
    r"|\b(?:PER|KID|mCE|ECE|MPJPE|MdR|[AF]DE)\b"
)
COST = re.compile(
    r"param|flop|macs?\b|madd|\bmul(?:t-|ts?\b|s)|\bmem(?:ory|\b)|throughput|latenc|speed|\btime"
    r"|fps|/ ?s(?:ec)?\b|\bms\b|\b[gm]b\b|cost|epoch|token|size|\bres\b|resol|input|\blen(?:gth|\b)"
    r"|\bbits?\b|\bcomp(?:\.|r)|\bratio|budget|cache|sparsity|layers|depth|width|\bdim|year"
    r"|\((?-i:[MGBK])\)|\bdata\b|steps|\biter|\blr\b|batch|gpu|scale|crop|views|#",
    re.IGNORECASE,
)
SPREAD_OR_DIFFERENCE = re.compile(
    r"^(?!.*\bmean\b).*(?:(?<!-)\bstd|deviation|±)|^[∆Δ]"
    r"|improv|\bimpr?\b|\bgains?\b|\bdiff\b|\bp-?val"
    r"|\b(?-i:[Dd]rop|[Gg]ap)\b|\brel(?:\.|ative)",
    re.IGNORECASE,
)
AVERAGE = re.compile(r"\b(?:avg|ave|average[ds]?|overall|mean|all|total)\b\.?", re.IGNORECASE)
# A base model or a budget, as against a part of a benchmark.
SETTING = re.compile(
    r"\d ?[BM]\b|=|\bshots?\b(?! learning)|-bits?\b|\d ?%|\d[×x]"
    r"|llama|mistral|qwen|gpt|bert|resnet|vit\b|vicuna"
    r"|gemma|\bopt\b|\bt5\b|r-?cnn|retinanet|upernet|fpn|\byi\b|phi-|deepseek"
    r"|\b(?:base|large|small)\b",
    re.IGNORECASE,
)
SPLIT = re.compile(r"\b(?:dev|test|val|valid|validation|train|eval)\b", re.IGNORECASE)
BASELINE = re.compile(
    r"baseline|vanilla|\bfull\b|\bfp\d|\bbf16|human|random|origin|oracle|previous|\bsota\b"
    r"|\bdense\b|\bimpl|\brepro",
    re.IGNORECASE,
)
PARTS_TITLE = re.compile(r"\([a-h]\) \S+ ")
WITHOUT = re.compile(r"\bw[/\\]o\b|\bwithout\b|\w \(?no [a-z]", re.IGNORECASE)
CITATION = re.compile(
    r" ?\[\d[\d, –-]*\]| ?[(\[][^()\[\]]*(?:19|20)\d\d[a-z]?[)\]]| et al\.?"
    r"| ?\[[A-Z][A-Za-z]{1,3}\^?\+? ?\d\d[a-z]?\]"
)
OURS = re.compile(r"\bours?\b|\bproposed\b|\bthis (?:work|paper)\b", re.IGNORECASE)
_DECORATION = re.compile(r"[↑↓⇑⇓*∗⋆†‡§•]|[(\[] ?% ?[)\]]|(?<!\d)%|^\([a-h]\) ")


def bare(label: str) -> str:
    """Without references, arrows and marks."""
    return tidied(_DECORATION.sub("", CITATION.sub("", label)))


def tidied(rest: str) -> str:
    """What is left of a label after something was taken out."""
    text = " ".join(re.sub(r"\( ?\)", "", rest).split()).strip(" :,;/")
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def is_short_for(label: str, name: str) -> bool:
    letters = iter(name.lower())
    return label[:1] == name[:1] and all(letter in letters for letter in label.lower())


def first_sentence(caption: str) -> str:
    return re.split(r"(?<=[\w)])\. ", caption)[0]
