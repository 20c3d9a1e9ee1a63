"""What statements worth remembering are usually about."""

from memories.extraction.local.wording import either

PEOPLE = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|fiancee?|mother|father|mom|mum|dad|parent|son"
    "|daughter|kid|child|children|baby|sister|brother|aunt|uncle|cousin|niece|nephew|grand[a-z]+"
    "|family|friend|roommate|neighbou?r|boss|manager|colleague|coworker|assistant|doctor|teacher"
    "|client|customer|supplier|dog|cat|pet"
)
ZH_PEOPLE = (
    "[表堂]?[哥姐弟妹]|爸|妈|[父母]亲|父母|爷爷|奶奶|外[公婆甥]|姥|叔|婶|舅|姑|阿?姨|伯|嫂|侄|孙[子女]"
    "|岳[父母]|公公|婆婆|老[公婆伴]|丈夫|妻子|太太|爱人|媳妇|对象|儿子|女儿|孩子|[男女]朋?友|朋友|闺蜜"
    "|室友|邻居|同[事学]|上[司级]|下属|领导|老板|经理|主管|助理|老师|导师|客户|供应商"
)
OWN_AFFAIRS = (
    "name|birthday|age|job|title|role|hobby|hobbie|favou?rite|major|address|e-?mail|phone|number"
    "|time ?zone|pronoun|home|hometown|company|team|office|warehouse|project|product|stack|budget"
)
BUSINESS = either(
    r"(?:budget|deadline|contract|invoice|payment|quote|discount|address|e-?mail|phone|contact"
    r"|account|order|delivery|shipment|meeting|launch|release|renewal|report|expense|client"
    r"|customer|supplier|project|repo|codebase|backend|frontend|database|server|warehouse|office)s?",
    "预算|截止|合同|发票|抬头|税号|付款|账期|报价|折扣|地址|邮箱|电话|手机号|联系人|负责人|收件人|账号"
    "|订单|交[货付期]|发货|会议|例会|上线|报销|审批|[周月日]报|客户|供应商|项目|[前后]端|数据库|服务器"
    "|仓库|办公室",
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
    r"|decided|agreed|signed",
    r"[$€£¥]\d|\w@\w|[\d一二两三四五六七八九十百千][万元块折]|\d月\d|决定|敲定",
)
