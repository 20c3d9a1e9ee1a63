"""What statements worth remembering are usually about."""

from memories.understanding.local.wording import either

PEOPLE = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|fiancee?|mother|father|mom|mum|dad|parent|son"
    "|daughter|kid|child|children|baby|sister|brother|aunt|uncle|cousin|niece|nephew|grand[a-z]+"
    "|family|friend|roommate|neighbou?r|boss|manager|colleague|coworker|assistant|doctor|teacher"
    "|client|customer|supplier|dog|cat|pet"
)
_ZH_PEOPLE = (
    "[表堂]?[哥姐弟妹]|爸|妈|[父母]亲|父母|爷爷|奶奶|外[公婆甥]|姥|叔|婶|舅|姑|阿?姨|伯|嫂|侄|孙[子女]"
    "|岳[父母]|公公|婆婆|老[公婆伴]|丈夫|妻子|太太|爱人|媳妇|对象|儿子|女儿|孩子|[男女]朋?友|朋友|闺蜜"
    "|室友|邻居|同[事学]|上[司级]|下属|领导|老板|经理|主管|助理|老师|导师|客户|供应商"
)
OWN_AFFAIRS = (
    "name|birthday|age|job|title|role|hobby|hobbie|favou?rite|major|address|e-?mail|phone|number"
    "|time ?zone|pronoun|home|hometown|company|team|office|warehouse|project|product|stack|budget"
)
#: As a subject. In "call my wife" nothing is said of her.
MY = r"(?:^|(?:and|but|because|since|so|then|\w*day|(?:last|next|this) \w+) )(?:my|our)"
THEIR_OWN = either(
    rf"{MY} (?:[\w-]+ ){{0,2}}(?:{PEOPLE}|{OWN_AFFAIRS})s?",
    rf"^.{{0,4}}[我咱]们?(?:的|家|那[个位]|有一?[个位])?.{{0,2}}(?<![问找给跟和叫])(?:{_ZH_PEOPLE})"
    r"|^.{0,4}[我咱]们?的?(?:公司|团队|部门|项目|产品|家|名字|生日|电话|手机号|邮箱|微信|地址)|^[我本]司"
    # Chinese often drops the "my" before a relative.
    rf"|^(?:{_ZH_PEOPLE}).{{0,3}}(?:喜欢|(?<!可)爱|叫|住|今年|是[个一做]|的.{{1,6}}[是在]|[在对].+(?:班|作|敏))",
)
#: The task in hand and its troubles, which will not matter tomorrow.
IN_HAND = either(
    r"errors?|exception|traceback|bug|typo|crash\w*|fail(?:s|ing)|broken|broke(?! my)|frozen"
    r"|hangs|stuck|(?:this|these) (?!week|month|year|morning|summer|repo|project)\w+"
    r"|(?:the|my) (?:\w+ )?(?:page|link|screen|tab)|(?:has|have) not (?:arrived|tried)|right now"
    r"|not (?:work|load|compil|respond)\w*"
    r"|(?:the|my) (?:code|file|fix|function|script|command|build|tests?|page|button|link|output)"
    r"|my (?:question|point|bad|mistake|pleasure|apologies|guess|last message)",
    r"报错|出错|异常|崩溃|超时|卡[住死]|挂了|不了\W*$|打不开|不[上进起][去来]?\W*$|这段"
    r"|这个(?!月|星期|项目|仓库)|看不到|重启|刷新|打开.{0,4}页面"
    r"|我的(?:代码|问题|意思|天|错)|个.?(?:问题|疑问)|[={}]|[a-z]\(",
)
BUSINESS = either(
    r"(?:budget|deadline|contract|invoice|payment|quote|discount|address|e-?mail|phone|contact"
    r"|account|order|delivery|shipment|meeting|launch|release|renewal|report|expense|client"
    r"|customer|supplier|project|repo|codebase|backend|frontend|database|server|warehouse|office)s?",
    "预算|截止|合同|发票|抬头|税号|付款|账期|报价|折扣|地址|邮箱|电话|手机号|联系人|负责人|收件人|账号"
    "|订单|交[货付期]|发货|会议|例会|上线|报销|审批|[周月日]报|客户|供应商|项目|[前后]端|数据库|服务器"
    "|仓库|办公室",
)
#: How a named person or thing stands: who holds a role, where something runs, how it is done.
ARRANGEMENT = either(
    r"^(?!(?:i|we|it|that|he|she|they|there|who|which|what|\w+(?:one|body|thing))\b)"
    r"(?:(?!(?:i|we|that|to|not)\b)[\w'.-]+ ){1,4}"
    r"(?:(?:manages|owns|leads) the|works at|lives in|reports to|prefers"
    r"|pays (?:by|within)|ships? from|runs on|(?:happen|take place)s? (?:on|at|every)"
    r"|(?:is|are) (?:stored|hosted|written|deployed|based) (?:in|on|at|to)"
    r"|is (?:our|the) (?:\w+ )?(?:manager|lead|owner|contact|ceo|cto|cfo)\b ?)(?= \w|\W*$)"
    r"|^(?:just |recently )?(?:moved to(?! the| a)|relocated to|allergic to)"
    r"|^(?:the )?default \w+ is|^(?:the )?(?:stand-?up|sync|all-hands) is (?:at|on)",
    r"^[^你他她它谁这那]{2,6}(?:负责(?!任)..|(?:部署|托管|存放)在.|从.{2,6}发货)|^对.{1,6}过敏"
    r"|^默认.{2,4}[是为用]|^[周例晨月]会定?在|^(?:这个)?(?:项目|仓库)使?用(?!不|了)",
)
#: A value rather than an opinion: a number, a day, an address or someone's name.
DEFINITE = either(
    r"\d\w*|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|next (?:week|month)|\w@\w+",
    r"\d|@|[一二两三四五六七八九十][十百千万折月号点]|(?:周|星期)[一二三四五六日]|[明后]天|下个?[周月]"
    r"|[是在为].{1,12}(?:[省市区路街总]|公司|经理)|[是为][小老].|(?:人|地址|抬头)[是为]|[库室]在",
)
#: What is worth a prompt look, whoever it is about.
PARTICULARS = either(
    r"\d[\d,.]{0,15} ?(?:k|dollars|euros|pounds|usd|eur|rmb|yuan)|\d{4}-\d\d-\d\d|\d[\d -]{7,15}\d"
    r"|decided|agreed|signed|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?\w*",
    r"[$€£¥]\d|\w@\w|[\d一二两三四五六七八九十百千][万元块折]|\d月\d|[上下]周[一二三四五六日]|决定|敲定",
)
